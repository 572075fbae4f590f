{{template "home" .}}
\set c_w :w
\set c_d :d

BEGIN;
{{template "customer"}}
SELECT o_id, o_entered, coalesce(o_carrier, 0) AS carrier FROM orders WHERE o_c_id = :c_id ORDER BY o_number DESC LIMIT 1 \gset
SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivered FROM order_line WHERE ol_o_id = :o_id;
COMMIT;
