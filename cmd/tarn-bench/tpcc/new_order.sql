{{template "home" .}}
\set c {{nuRand 1023 259 1 3000}}
\set lines random(5, 15)

-- The lines are taken in the order of their items, as an application would to avoid deadlocks. To be sorted, a line is
-- packed into one number: its item, its supplying warehouse, and its position.
\set none 1 << 62
{{range upTo 15 -}}
\set supplier{{.}} CASE WHEN {{.}} <= :lines AND random(1, 100) = 1 THEN {{template "remote"}} ELSE :w END
\set line{{.}} CASE WHEN {{.}} <= :lines THEN (({{nuRand 8191 7911 1 100000}}) << 32) + (:supplier{{.}} << 4) + {{.}} ELSE :none END
{{end -}}
\set all_local CASE WHEN {{range upTo 15}}:supplier{{.}} = :w AND {{end}}true THEN 1 ELSE 0 END
\set line 0

BEGIN;
SELECT c_id, c_discount, c_last, c_credit, w_tax FROM customer JOIN warehouse ON w_id = c_w_id
WHERE c_w_id = :w AND c_d_id = :d AND c_number = :c \gset
UPDATE district SET d_next_number = d_next_number + 1 WHERE d_w_id = :w AND d_id = :d RETURNING d_next_number - 1 AS o_number, d_tax \gset
INSERT INTO orders VALUES (gen_random_uuid(), :w, :d, :o_number, :c_id, localtimestamp, NULL, :lines, :all_local) RETURNING o_id \gset
INSERT INTO new_order VALUES (:w, :d, :o_number, :o_id);
{{range upTo 15 -}}
\if {{.}} {{if $.Abandoned}}<{{else}}<={{end}} :lines
  \set line least({{range upTo 15}}CASE WHEN :line{{.}} > :line THEN :line{{.}} ELSE :none END, {{end}}:none)
  \set item :line >> 32
  \set supplier (:line & 4294967295) >> 4
  \set is_remote CASE WHEN :supplier = :w THEN 0 ELSE 1 END
  \set quantity random(1, 10)
  SELECT i_price, i_name, i_data FROM item WHERE i_id = :item \gset
  UPDATE stock SET s_quantity = s_quantity - :quantity + CASE WHEN s_quantity - :quantity < 10 THEN 91 ELSE 0 END,
    s_ytd = s_ytd + :quantity, s_orders = s_orders + 1, s_remote_orders = s_remote_orders + :is_remote
  WHERE s_w_id = :supplier AND s_i_id = :item
  RETURNING s_quantity, s_data, CASE :d::int {{range upTo 10}}WHEN {{.}} THEN s_dist_{{.}} {{end}}END AS dist_info \gset
  INSERT INTO order_line VALUES (:o_id, {{.}}, :item, :supplier, NULL, :quantity, :quantity::int * :i_price::numeric, :dist_info);
\endif
{{end -}}
{{if .Abandoned -}}
SELECT i_price, i_name, i_data FROM item WHERE i_id = 100001;
ROLLBACK;
{{else -}}
COMMIT;
{{end -}}
