{{template "home" .}}
\set threshold random(10, 20)

BEGIN;
SELECT d_next_number FROM district WHERE d_w_id = :w AND d_id = :d \gset
SELECT count(DISTINCT s_i_id) FROM orders JOIN order_line ON ol_o_id = o_id JOIN stock ON s_w_id = o_w_id AND s_i_id = ol_i_id
WHERE o_w_id = :w AND o_d_id = :d AND o_number >= :d_next_number - 20 AND o_number < :d_next_number AND s_quantity < :threshold;
COMMIT;
