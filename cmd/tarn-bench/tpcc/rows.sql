{{- /* Up to 32 random characters. */ -}}
{{- define "letters"}}left(md5(random()::text), {{.}}){{end -}}
{{- define "address"}}md5(random()::text) || md5(random()::text){{end -}}
INSERT INTO warehouse
SELECT w, {{template "letters" 8}}, {{template "address"}}, {{uniform 0 2000}} * 0.0001, 300000 FROM generate_series(1, {{.Warehouses}}) w;
INSERT INTO district
SELECT w_id, d, {{template "letters" 8}}, {{template "address"}}, {{uniform 0 2000}} * 0.0001, 30000, 3001
FROM warehouse, generate_series(1, 10) d;
INSERT INTO customer
SELECT gen_random_uuid(), d_w_id, d_id, c, {{template "letters" uniform 8 16}}, {{lastName "surname"}}, {{template "address"}},
  {{template "letters" 16}}, localtimestamp, CASE WHEN random() < 0.1 THEN 'BC' ELSE 'GC' END, 50000, {{uniform 0 5000}} * 0.0001,
  -10, 10, 1, 0, left({{range upTo 16}}md5(random()::text) || {{end}}'', {{uniform 300 500}})
FROM (SELECT d_w_id, d_id, c, CASE WHEN c <= 1000 THEN c - 1 ELSE (({{uniform 0 255}} | {{uniform 0 999}}) + 157) % 1000 END AS surname
  FROM district, generate_series(1, 3000) c) numbered;
INSERT INTO history SELECT gen_random_uuid(), c_id, c_w_id, c_d_id, localtimestamp, 10, {{template "letters" uniform 12 24}} FROM customer;
INSERT INTO item
SELECT i, {{uniform 1 10000}}, {{template "letters" uniform 14 24}}, {{uniform 100 10000}} * 0.01, md5(random()::text)
FROM generate_series(1, 100000) i;
INSERT INTO stock
SELECT w_id, i, {{uniform 10 100}}, {{range upTo 10}}{{template "letters" 24}}, {{end}}0, 0, 0, md5(random()::text)
FROM warehouse, generate_series(1, 100000) i ORDER BY 1, 2;
INSERT INTO orders
SELECT gen_random_uuid(), c_w_id, c_d_id, n, c_id, localtimestamp, CASE WHEN n <= 2100 THEN {{uniform 1 10}} END, {{uniform 5 15}}, 1
FROM (SELECT c_w_id, c_d_id, c_id, row_number() OVER (PARTITION BY c_w_id, c_d_id ORDER BY c_id) AS n FROM customer) shuffled;
INSERT INTO new_order SELECT o_w_id, o_d_id, o_number, o_id FROM orders WHERE o_carrier IS NULL;
INSERT INTO order_line
SELECT o_id, n, {{uniform 1 100000}}, o_w_id, CASE WHEN o_carrier IS NOT NULL THEN o_entered END, 5,
  CASE WHEN o_carrier IS NULL THEN {{uniform 1 999999}} * 0.01 ELSE 0 END, {{template "letters" 24}}
FROM orders, generate_series(1, o_lines) n;
