package tpcc

// A Condition is a rule, with a query that counts its violations.
type Condition struct{ Rule, Violations string }

// Conditions are those of the specification (3.3.2), and one on the stock. Its eleventh is left out, since it holds only
// until the first delivery.
var Conditions = []Condition{
	{"a warehouse's takings are those of its districts, and of its payments", `SELECT count(*) FROM warehouse
		LEFT JOIN (SELECT d_w_id, sum(d_ytd) AS districts FROM district GROUP BY 1) d ON d_w_id = w_id
		LEFT JOIN (SELECT h_w_id, sum(h_amount) AS paid FROM history GROUP BY 1) h ON h_w_id = w_id
		WHERE w_ytd IS DISTINCT FROM districts OR w_ytd IS DISTINCT FROM paid`},
	{"a district's takings are those of its payments", `SELECT count(*) FROM district
		LEFT JOIN (SELECT h_w_id, h_d_id, sum(h_amount) AS paid FROM history GROUP BY 1, 2) h ON h_w_id = d_w_id AND h_d_id = d_id
		WHERE d_ytd IS DISTINCT FROM paid`},
	{"a district's orders are numbered up to its counter", `SELECT count(*) FROM district
		LEFT JOIN (SELECT o_w_id, o_d_id, max(o_number) AS newest, count(*) AS placed FROM orders GROUP BY 1, 2) o ON o_w_id = d_w_id AND o_d_id = d_id
		WHERE d_next_number - 1 IS DISTINCT FROM newest OR placed <> newest`},
	{"the waiting orders are the newest, without gaps", `SELECT count(*) FROM district
		JOIN (SELECT no_w_id, no_d_id, min(no_number) AS oldest, max(no_number) AS newest, count(*) AS waiting FROM new_order GROUP BY 1, 2) n
			ON no_w_id = d_w_id AND no_d_id = d_id
		WHERE newest <> d_next_number - 1 OR waiting <> newest - oldest + 1`},
	{"an order waits until it has a carrier", `SELECT count(*) FROM orders LEFT JOIN new_order ON no_o_id = o_id
		WHERE (o_carrier IS NULL) <> (no_o_id IS NOT NULL)`},
	{"an order has all its lines, delivered if it has a carrier", `SELECT count(*) FROM orders
		LEFT JOIN (SELECT ol_o_id, count(*) AS lines, count(ol_delivered) AS delivered FROM order_line GROUP BY 1) l ON ol_o_id = o_id
		WHERE o_lines IS DISTINCT FROM lines OR delivered <> CASE WHEN o_carrier IS NULL THEN 0 ELSE lines END`},
	{"a customer owes what was delivered, less what was paid", `SELECT count(*) FROM customer
		LEFT JOIN (SELECT o_c_id, sum(ol_amount) AS delivered FROM orders JOIN order_line ON ol_o_id = o_id
			WHERE ol_delivered IS NOT NULL GROUP BY 1) o ON o_c_id = c_id
		LEFT JOIN (SELECT h_c_id, sum(h_amount) AS paid FROM history GROUP BY 1) h ON h_c_id = c_id
		WHERE c_ytd_payment IS DISTINCT FROM paid OR c_balance <> coalesce(delivered, 0) - paid`},
	{"the stock has given what was ordered since the load", `SELECT (SELECT sum(s_ytd) FROM stock) - coalesce(sum(ol_quantity), 0)
		FROM orders JOIN order_line ON ol_o_id = o_id WHERE o_number > 3000`},
}
