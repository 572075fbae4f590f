import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.*;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.postgresql.PGConnection;

/** Ordinary work through pgJDBC, on the empty database whose URL is the argument. */
public class App {
    public static void main(String[] args) throws Exception {
        try (Connection c = DriverManager.getConnection(args[0]);
             Connection rewriting = DriverManager.getConnection(args[0] + "&reWriteBatchedInserts=true")) {
            c.createStatement().execute("""
                CREATE TYPE mood AS ENUM ('calm', 'cross');
                CREATE DOMAIN age AS int CHECK (VALUE >= 0);
                CREATE TABLE authors (id serial PRIMARY KEY, name varchar(40) NOT NULL UNIQUE, mood mood DEFAULT 'calm');
                CREATE TABLE books (author int REFERENCES authors ON DELETE CASCADE, n int, price numeric(8, 2), PRIMARY KEY (author, n));
                CREATE INDEX dear ON books (price DESC, (n + 1)) WHERE price > 5;
                CREATE VIEW names AS SELECT name FROM authors;
                COMMENT ON TABLE books IS 'In print';
                COMMENT ON COLUMN authors.name IS 'As signed'""");
            generatedKeys(c);
            batches(c, 1);
            batches(rewriting, 2);
            fetchSize(c);
            values(c);
            changedResultType(c);
            transactions(c);
            updatableRows(c);
            metadata(c.getMetaData());
            expect(true, c.isValid(10));
        }
        System.out.println("done");
    }

    static void expect(Object want, Object got) {
        if (!want.equals(got)) {
            throw new AssertionError("expected " + want + ", got " + got);
        }
    }

    /** Joins the named columns, or else the first, with spaces, and the rows with semicolons. */
    static String text(ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            List<String> cells = new ArrayList<>();
            for (String column : columns) {
                cells.add(rows.getString(column));
            }
            lines.add(columns.length == 0 ? rows.getString(1) : String.join(" ", cells));
        }
        return String.join("; ", lines);
    }

    static String query(Connection c, String sql) throws SQLException {
        return text(c.createStatement().executeQuery(sql));
    }

    static void generatedKeys(Connection c) throws SQLException {
        PreparedStatement insert = c.prepareStatement("INSERT INTO authors (name) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
        for (String name : List.of("Ann", "Bo")) {
            insert.setString(1, name);
            insert.addBatch();
        }
        insert.executeBatch();
        expect("1 calm; 2 calm", text(insert.getGeneratedKeys(), "id", "mood"));
        insert = c.prepareStatement("INSERT INTO authors (name, mood) VALUES ('Cy', ?), ('Di', NULL)", new String[] {"id"});
        insert.setObject(1, "cross", Types.OTHER);
        expect(2, insert.executeUpdate());
        expect("3; 4", text(insert.getGeneratedKeys()));
    }

    static void batches(Connection c, int author) throws SQLException {
        PreparedStatement insert = c.prepareStatement("INSERT INTO books VALUES (?, ?, ?)");
        for (int n = 1; n <= 1000; n++) {
            insert.setInt(1, author);
            insert.setLong(2, n);
            insert.setBigDecimal(3, BigDecimal.valueOf(n, 2));
            insert.addBatch();
        }
        expect(1000, insert.executeBatch().length);
        for (int n : new int[] {1001, 1}) {
            insert.setLong(2, n);
            insert.addBatch();
        }
        try {
            throw new AssertionError("a duplicate gave " + Arrays.toString(insert.executeBatch()));
        } catch (BatchUpdateException e) {
            expect("23505", e.getSQLState());
        }
        expect("5005.00", query(c, "SELECT sum(price) FROM books WHERE author = " + author));
    }

    static void fetchSize(Connection c) throws SQLException {
        c.setAutoCommit(false);
        Statement reader = c.createStatement();
        reader.setFetchSize(64);
        ResultSet rows = reader.executeQuery("SELECT n, price FROM books WHERE author = 1 ORDER BY n");
        int count = 0;
        while (rows.next()) {
            expect(BigDecimal.valueOf(++count, 2), rows.getBigDecimal(2));
            if (count == 100) {
                expect(1000, c.createStatement().executeUpdate("UPDATE books SET price = 0 WHERE author = 1"));
            }
        }
        expect(1000, count);
        ResultSetMetaData columns = rows.getMetaData();
        expect(List.of("books", ResultSetMetaData.columnNoNulls, 8, 2),
            List.of(columns.getTableName(1), columns.isNullable(1), columns.getPrecision(2), columns.getScale(2)));
        c.rollback();
        c.setAutoCommit(true);
    }

    /** From its sixth run, a statement's results are binary. */
    static void values(Connection c) throws Exception {
        c.createStatement().execute("""
            CREATE TABLE kinds (a bool, b int8, c float8, d numeric, e text, f uuid, g date, h timestamptz, i timestamp, j bytea, k int[])""");
        Object[] row = {true, Long.MIN_VALUE, 0.1, new BigDecimal("-12345.678900"), "\u2603 \\ '", new UUID(1, 2), LocalDate.of(2024, 2, 29),
            OffsetDateTime.parse("2024-05-06T07:08:09.123456Z"), Timestamp.valueOf("1999-12-31 23:59:59.5")};
        PreparedStatement insert = c.prepareStatement("INSERT INTO kinds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *");
        for (int run = 0; run < 8; run++) {
            for (int i = 0; i < row.length; i++) {
                insert.setObject(i + 1, row[i]);
            }
            insert.setBytes(10, new byte[] {0, -1});
            insert.setArray(11, c.createArrayOf("int4", new Integer[] {1, null}));
            ResultSet got = insert.executeQuery();
            got.next();
            for (int i = 0; i < row.length; i++) {
                expect(row[i], got.getObject(i + 1, row[i].getClass()));
            }
            expect("[0, -1] [1, null]", Arrays.toString(got.getBytes(10)) + " " + Arrays.toString((Object[]) got.getArray(11).getArray()));
        }
        CallableStatement call = c.prepareCall("{? = call upper(?)}");
        call.registerOutParameter(1, Types.VARCHAR);
        call.setString(2, "quiet");
        call.execute();
        expect("QUIET", call.getString(1));
        expect(2L, c.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY kinds (b, e) FROM STDIN CSV", new StringReader("1,x\n2,y\n")));
    }

    static void changedResultType(Connection c) throws SQLException {
        PreparedStatement select = c.prepareStatement("SELECT * FROM kinds WHERE b = 1");
        for (int run = 0; run < 8; run++) {
            expect("x", text(select.executeQuery(), "e"));
        }
        c.createStatement().execute("ALTER TABLE kinds ADD added int DEFAULT 7");
        expect("7", text(select.executeQuery(), "added"));
    }

    static void transactions(Connection c) throws SQLException {
        c.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        expect(Connection.TRANSACTION_SERIALIZABLE, c.getTransactionIsolation());
        c.setAutoCommit(false);
        c.createStatement().execute("DELETE FROM authors WHERE id = 2");
        Savepoint before = c.setSavepoint();
        c.createStatement().execute("DELETE FROM authors");
        c.rollback(before);
        c.commit();
        expect("1000", query(c, "SELECT count(*) FROM books"));
        c.setAutoCommit(true);
    }

    static void updatableRows(Connection c) throws SQLException {
        ResultSet rows = c.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)
            .executeQuery("SELECT id, name FROM authors ORDER BY id");
        rows.last();
        rows.updateString("name", "Dee");
        rows.updateRow();
        expect("Ann; Cy; Dee", query(c, "SELECT name FROM names ORDER BY 1"));
    }

    static void metadata(DatabaseMetaData m) throws SQLException {
        expect("information_schema; pg_catalog; public", text(m.getSchemas()));
        expect("postgres", text(m.getCatalogs()));
        expect("authors TABLE null; books TABLE In print; kinds TABLE null; names VIEW null",
            text(m.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS"));
        expect("id serial 10 NO YES nextval('authors_id_seq'::regclass) null; name varchar 40 NO NO null As signed; "
                + "mood mood 2147483647 YES NO 'calm'::mood null",
            text(m.getColumns(null, "public", "authors", "%"),
                "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE", "IS_AUTOINCREMENT", "COLUMN_DEF", "REMARKS"));
        expect("author 1 books_pkey; n 2 books_pkey", text(m.getPrimaryKeys(null, "public", "books"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
        expect("author; n", text(m.getBestRowIdentifier(null, "public", "books", 0, false), "COLUMN_NAME"));
        for (ResultSet keys : List.of(m.getImportedKeys(null, "public", "books"), m.getExportedKeys(null, "public", "authors"))) {
            expect("books_author_fkey author id authors_pkey " + DatabaseMetaData.importedKeyCascade,
                text(keys, "FK_NAME", "FKCOLUMN_NAME", "PKCOLUMN_NAME", "PK_NAME", "DELETE_RULE"));
        }
        expect("books_pkey author A null; books_pkey n A null; dear price D (price > (5)::numeric); dear ((n + 1)) A (price > (5)::numeric)",
            text(m.getIndexInfo(null, "public", "books", false, true), "INDEX_NAME", "COLUMN_NAME", "ASC_OR_DESC", "FILTER_CONDITION"));
        expect("age " + Types.INTEGER, text(m.getUDTs(null, "public", "%", new int[] {Types.DISTINCT}), "TYPE_NAME", "BASE_TYPE"));
        expect("md5; md5", text(m.getFunctions(null, "pg_catalog", "md5"), "FUNCTION_NAME"));
        expect("text; text", text(m.getFunctionColumns(null, "pg_catalog", "initcap", "%"), "TYPE_NAME"));
        expect("", text(m.getProcedures(null, "public", "%")));
        expect(true, text(m.getTablePrivileges(null, "public", "books"), "GRANTEE", "PRIVILEGE").contains("postgres SELECT"));
        expect(true, text(m.getColumnPrivileges(null, "public", "books", "n"), "GRANTEE", "PRIVILEGE").contains("postgres UPDATE"));
        expect(true, text(m.getTypeInfo(), "TYPE_NAME", "DATA_TYPE").contains("_int4 " + Types.ARRAY));
        expect(true, m.getSQLKeywords().contains("ilike"));
        expect(List.of(63, 32), List.of(m.getMaxTableNameLength(), m.getMaxColumnsInIndex()));
    }
}
