CREATE TABLE warehouse (
  w_id int PRIMARY KEY, w_name varchar(10) NOT NULL, w_address varchar(71) NOT NULL, w_tax numeric(4, 4) NOT NULL,
  w_ytd numeric(14, 2) NOT NULL);
CREATE TABLE district (
  d_w_id int, d_id int, d_name varchar(10) NOT NULL, d_address varchar(71) NOT NULL, d_tax numeric(4, 4) NOT NULL,
  d_ytd numeric(14, 2) NOT NULL, d_next_number int NOT NULL, PRIMARY KEY (d_w_id, d_id));
CREATE TABLE customer (
  c_id uuid PRIMARY KEY, c_w_id int NOT NULL, c_d_id int NOT NULL, c_number int NOT NULL, c_first varchar(16) NOT NULL,
  c_last varchar(16) NOT NULL, c_address varchar(71) NOT NULL, c_phone char(16) NOT NULL, c_since timestamp NOT NULL,
  c_credit char(2) NOT NULL, c_credit_limit numeric(12, 2) NOT NULL, c_discount numeric(4, 4) NOT NULL,
  c_balance numeric(12, 2) NOT NULL, c_ytd_payment numeric(12, 2) NOT NULL, c_payments int NOT NULL, c_deliveries int NOT NULL,
  c_data varchar(500) NOT NULL);
CREATE TABLE history (
  h_id uuid PRIMARY KEY, h_c_id uuid NOT NULL, h_w_id int NOT NULL, h_d_id int NOT NULL, h_date timestamp NOT NULL,
  h_amount numeric(6, 2) NOT NULL, h_data varchar(24) NOT NULL);
CREATE TABLE item (
  i_id int PRIMARY KEY, i_image int NOT NULL, i_name varchar(24) NOT NULL, i_price numeric(5, 2) NOT NULL, i_data varchar(50) NOT NULL);
CREATE TABLE stock (
  s_w_id int, s_i_id int, s_quantity int NOT NULL, {{range upTo 10}}s_dist_{{.}} char(24) NOT NULL, {{end}}
  s_ytd int NOT NULL, s_orders int NOT NULL, s_remote_orders int NOT NULL, s_data varchar(50) NOT NULL, PRIMARY KEY (s_w_id, s_i_id));
CREATE TABLE orders (
  o_id uuid PRIMARY KEY, o_w_id int NOT NULL, o_d_id int NOT NULL, o_number int NOT NULL, o_c_id uuid NOT NULL,
  o_entered timestamp NOT NULL, o_carrier int, o_lines int NOT NULL, o_all_local int NOT NULL);
CREATE TABLE new_order (no_w_id int, no_d_id int, no_number int, no_o_id uuid NOT NULL, PRIMARY KEY (no_w_id, no_d_id, no_number));
CREATE TABLE order_line (
  ol_o_id uuid, ol_number int, ol_i_id int NOT NULL, ol_supply_w_id int NOT NULL, ol_delivered timestamp, ol_quantity int NOT NULL,
  ol_amount numeric(6, 2) NOT NULL, ol_dist_info char(24) NOT NULL, PRIMARY KEY (ol_o_id, ol_number));
