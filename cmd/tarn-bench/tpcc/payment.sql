{{template "home" .}}
\set is_remote random(1, 100) <= 15
\set c_w CASE WHEN :is_remote THEN {{template "remote"}} ELSE :w END
\set c_d CASE WHEN :is_remote THEN random(1, 10) ELSE :d END
\set cents random(100, 500000)

BEGIN;
UPDATE warehouse SET w_ytd = w_ytd + :cents * 0.01 WHERE w_id = :w RETURNING w_name, w_address \gset
UPDATE district SET d_ytd = d_ytd + :cents * 0.01 WHERE d_w_id = :w AND d_id = :d RETURNING d_name, d_address \gset
{{template "customer"}}
UPDATE customer SET c_balance = c_balance - :cents * 0.01, c_ytd_payment = c_ytd_payment + :cents * 0.01, c_payments = c_payments + 1
WHERE c_id = :c_id RETURNING c_address, c_phone, c_since, c_credit_limit, c_discount, c_balance, (c_credit = 'BC')::int AS bad_credit \gset
\if :bad_credit
  UPDATE customer SET c_data = left(concat_ws(' ', c_number, c_d_id, c_w_id, :d::int, :w::int, :cents::int, c_data), 500) WHERE c_id = :c_id;
\endif
INSERT INTO history VALUES (gen_random_uuid(), :c_id, :w, :d, localtimestamp, :cents * 0.01, :w_name::text || '    ' || :d_name::text);
COMMIT;
