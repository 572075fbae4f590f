{{/* Each client keeps to one warehouse. */}}
{{define "home" -}}
\set warehouses {{.Warehouses}}
\set w :client_id % :warehouses + 1
\set d random(1, 10)
{{- end}}

{{/* Any warehouse but the client's own, if there is one. */}}
{{define "remote"}}(:w + random(0, greatest(:warehouses - 2, 0))) % :warehouses + 1{{end}}

{{/* Sets c_id to a customer of district c_d of warehouse c_w: by number, or as the middle one of those with a last name. */}}
{{define "customer" -}}
\if random(1, 100) <= 60
  \set surname {{nuRand 255 223 0 999}}
  SELECT count(*) AS namesakes, min(c_last) AS c_last FROM customer
  WHERE c_w_id = :c_w AND c_d_id = :c_d AND c_last = {{lastName ":surname"}} \gset
  \set middle (:namesakes - 1) / 2
  SELECT c_id, c_first, c_balance FROM customer WHERE c_w_id = :c_w AND c_d_id = :c_d AND c_last = :c_last
  ORDER BY c_first LIMIT 1 OFFSET :middle \gset
\else
  \set c {{nuRand 1023 259 1 3000}}
  SELECT c_id, c_first, c_last, c_balance FROM customer WHERE c_w_id = :c_w AND c_d_id = :c_d AND c_number = :c \gset
\endif
{{- end}}
