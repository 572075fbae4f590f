package pgcatalog

import (
	"github.com/tarn/tarn/sql/builtin"
)

// This file holds the relations and functions about kinds of object that are not built. Clients read them whether or
// not they use the feature, and there is truly nothing to find.

func absentFuncs() (funcs []builtin.Func) {
	for _, signature := range []string{
		"pg_get_triggerdef(oid, bool = f) text", "pg_get_ruledef(oid, bool = f) text",
		"pg_get_statisticsobjdef(oid) text", "pg_get_statisticsobjdef_columns(oid) text", "pg_get_partkeydef(oid) text",
		"pg_get_partition_constraintdef(oid) text", "pg_partition_root(regclass) regclass",
		"pg_statistics_obj_is_visible(oid) bool", "pg_conversion_is_visible(oid) bool", "pg_opfamily_is_visible(oid) bool",
		"pg_ts_config_is_visible(oid) bool", "pg_ts_dict_is_visible(oid) bool", "pg_ts_parser_is_visible(oid) bool", "pg_ts_template_is_visible(oid) bool",
	} {
		funcs = append(funcs, builtin.Fn(signature, always(nil)))
	}
	noRows := builtin.List(func(*call, []datum, func(...datum)) error { return nil })
	return append(funcs, builtin.Fn("pg_partition_ancestors(partitionid regclass) (relid regclass)", noRows))
}

// Inheritance and partitions.
var (
	_ = declare(2611, "pg_inherits", `inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool`, nil)
	_ = declare(3350, "pg_partitioned_table", `partrelid oid, partstrat char, partnatts int2, partdefid oid,
		partattrs int2vector, partclass oidvector, partcollation oidvector, partexprs text`, nil)
)

// Security labels.
var (
	_ = declare(3596, "pg_seclabel", `objoid oid, classoid oid, objsubid int4, provider text, label text`, nil)
	_ = declare(3592, "pg_shseclabel", `objoid oid, classoid oid, provider text, label text`, nil)
	_ = declare(12099, "pg_seclabels", `objoid oid, classoid oid, objsubid int4, objtype text, objnamespace oid,
		objname text, provider text, label text`, nil)
)

// Triggers and rules.
var (
	_ = declare(2620, "pg_trigger", `oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2,
		tgenabled char, tgisinternal bool, tgconstrrelid oid, tgconstrindid oid, tgconstraint oid, tgdeferrable bool,
		tginitdeferred bool, tgnargs int2, tgattr int2vector, tgargs bytea, tgqual text, tgoldtable name, tgnewtable name`, nil)
	_ = declare(3466, "pg_event_trigger", `oid oid, evtname name, evtevent name, evtowner oid, evtfoid oid, evtenabled char,
		evttags text[]`, nil)
	_ = declare(13438, "information_schema.triggers", `trigger_catalog name, trigger_schema name, trigger_name name,
		event_manipulation varchar, event_object_catalog name, event_object_schema name, event_object_table name,
		action_order int4, action_condition varchar, action_statement varchar, action_orientation varchar,
		action_timing varchar, action_reference_old_table name, action_reference_new_table name,
		action_reference_old_row name, action_reference_new_row name, created timestamptz`, nil)
	_ = declare(12023, "pg_rules", `schemaname name, tablename name, rulename name, definition text`, nil)
)

// Privileges and policies.
var (
	_ = declare(1261, "pg_auth_members", `roleid oid, member oid, grantor oid, admin_option bool`, nil)
	_ = declare(826, "pg_default_acl", `oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype char,
		defaclacl text[]`, nil)
	_ = declare(3394, "pg_init_privs", `objoid oid, classoid oid, objsubid int4, privtype char, initprivs text[]`, nil)
	_ = declare(6243, "pg_parameter_acl", `oid oid, parname text, paracl text[]`, nil)
	_ = declare(3256, "pg_policy", `oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles oid[],
		polqual text, polwithcheck text`, nil)
	_ = declare(12018, "pg_policies", `schemaname name, tablename name, policyname name, permissive text, roles name[],
		cmd text, qual text, with_check text`, nil)
)

// Replication and two-phase commit.
var (
	_ = declare(6104, "pg_publication", `oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool,
		pubupdate bool, pubdelete bool, pubtruncate bool, pubviaroot bool`, nil)
	_ = declare(6237, "pg_publication_namespace", `oid oid, pnpubid oid, pnnspid oid`, nil)
	_ = declare(6106, "pg_publication_rel", `oid oid, prpubid oid, prrelid oid, prqual text, prattrs int2vector`, nil)
	_ = declare(12068, "pg_publication_tables", `pubname name, schemaname name, tablename name, attnames name[],
		rowfilter text`, nil)
	_ = declare(6100, "pg_subscription", `oid oid, subdbid oid, subskiplsn text, subname name, subowner oid,
		subenabled bool, subbinary bool, substream bool, subtwophasestate char, subdisableonerr bool, subconninfo text,
		subslotname name, subsynccommit text, subpublications text[]`, nil)
	_ = declare(6102, "pg_subscription_rel", `srsubid oid, srrelid oid, srsubstate char, srsublsn text`, nil)
	_ = declare(12090, "pg_prepared_xacts", `transaction oid, gid text, prepared timestamptz, owner name,
		database name`, nil)
)

// Foreign data.
var (
	_ = declare(2328, "pg_foreign_data_wrapper", `oid oid, fdwname name, fdwowner oid, fdwhandler oid, fdwvalidator oid,
		fdwacl text[], fdwoptions text[]`, nil)
	_ = declare(1417, "pg_foreign_server", `oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text,
		srvacl text[], srvoptions text[]`, nil)
	_ = declare(3118, "pg_foreign_table", `ftrelid oid, ftserver oid, ftoptions text[]`, nil)
	_ = declare(1418, "pg_user_mapping", `oid oid, umuser oid, umserver oid, umoptions text[]`, nil)
)

// Transforms and conversions.
var (
	_ = declare(3576, "pg_transform", `oid oid, trftype oid, trflang oid, trffromsql regproc, trftosql regproc`, nil)
	_ = declare(2607, "pg_conversion", `oid oid, conname name, connamespace oid, conowner oid, conforencoding int4,
		contoencoding int4, conproc regproc, condefault bool`, nil)
)

// Operator families, which indexes do without.
var (
	_ = declare(2753, "pg_opfamily", `oid oid, opfmethod oid, opfname name, opfnamespace oid, opfowner oid`, nil)
	_ = declare(2602, "pg_amop", `oid oid, amopfamily oid, amoplefttype oid, amoprighttype oid, amopstrategy int2,
		amoppurpose char, amopopr oid, amopmethod oid, amopsortfamily oid`, nil)
	_ = declare(2603, "pg_amproc", `oid oid, amprocfamily oid, amproclefttype oid, amprocrighttype oid, amprocnum int2,
		amproc regproc`, nil)
)

// Text search.
var (
	_ = declare(3602, "pg_ts_config", `oid oid, cfgname name, cfgnamespace oid, cfgowner oid, cfgparser oid`, nil)
	_ = declare(3603, "pg_ts_config_map", `mapcfg oid, maptokentype int4, mapseqno int4, mapdict oid`, nil)
	_ = declare(3600, "pg_ts_dict", `oid oid, dictname name, dictnamespace oid, dictowner oid, dicttemplate oid,
		dictinitoption text`, nil)
	_ = declare(3601, "pg_ts_parser", `oid oid, prsname name, prsnamespace oid, prsstart regproc, prstoken regproc,
		prsend regproc, prsheadline regproc, prslextype regproc`, nil)
	_ = declare(3764, "pg_ts_template", `oid oid, tmplname name, tmplnamespace oid, tmplinit regproc,
		tmpllexize regproc`, nil)
)

// Others.
var (
	_ = declare(3381, "pg_statistic_ext", `oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid,
		stxstattarget int4, stxkeys int2vector, stxkind char[], stxexprs text`, nil)
	_ = declare(2613, "pg_largeobject", `loid oid, pageno int4, data bytea`, nil)
	_ = declare(2995, "pg_largeobject_metadata", `oid oid, lomowner oid, lomacl text[]`, nil)
	_ = declare(12038, "pg_matviews", `schemaname name, matviewname name, matviewowner name, tablespace name,
		hasindexes bool, ispopulated bool, definition text`, nil)
)
