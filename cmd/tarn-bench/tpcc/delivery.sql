{{template "home" .}}
\set carrier random(1, 10)

BEGIN;
{{range upTo 10 -}}
-- If no order is waiting, no variable is set.
\set oldest 0
SELECT no_number AS oldest, no_o_id AS o_id FROM new_order WHERE no_w_id = :w AND no_d_id = {{.}} ORDER BY no_number LIMIT 1 FOR UPDATE \aset
\if :oldest > 0
  DELETE FROM new_order WHERE no_w_id = :w AND no_d_id = {{.}} AND no_number = :oldest;
  UPDATE orders SET o_carrier = :carrier WHERE o_id = :o_id RETURNING o_c_id \gset
  UPDATE order_line SET ol_delivered = localtimestamp WHERE ol_o_id = :o_id;
  SELECT sum(ol_amount) AS total FROM order_line WHERE ol_o_id = :o_id \gset
  UPDATE customer SET c_balance = c_balance + :total, c_deliveries = c_deliveries + 1 WHERE c_id = :o_c_id;
\endif
{{end -}}
COMMIT;
