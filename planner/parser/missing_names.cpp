#include "planner/parser/missing_names.hpp"

#include "types/ascii.hpp"
#include "types/type.hpp"

namespace sortie::engine {
namespace {

/// Those that the manual does not offer to users.
constexpr std::string_view kServerFunctions =
    "amvalidate btequalimage btvarstrequalimage currtid2 daterange_* fmgr_* gist_* int4range_* int8dec* "
    "int8inc_any int8range_* "
    "nameconcatoid numeric_div_trunc numrange_* oidvectortypes postgresql_fdw_validator spg_* tsrange_* "
    "tstzrange_*";

template <class Test>
bool any_word(std::string_view list, const Test& test) {
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find(' ', start), list.size());
        if (test(list.substr(start, end - start))) return true;
    }
    return false;
}

/// A word that ends in * stands for all the names that start so.
bool is_listed(std::string_view name, std::string_view list) {
    return any_word(list, [&](std::string_view word) {
        return word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word;
    });
}

/// The function behind an operator is named for its type and what it does: int4pl, numeric_add.
bool names_an_operator(std::string_view name) {
    return any_word(
        "array bool bytea date float4 float48 float8 float84 int2 int24 int28 int4 int42 int48 int8 int82 "
        "int84 interval numeric text time timestamp timestamptz",
        [&](std::string_view type) {
            std::string_view action = name;
            if (!take_prefix(action, type)) return false;
            take_prefix(action, "_");
            return is_among(
                action,
                "abs add and cat cmp div eq exp ge gt in inc larger le len like ln log lt mi mii mod mul ne "
                "nlike not or out pl pli power send shl shr smaller sqrt sub um up xor");
        });
}

}  // namespace

bool is_missing_type(std::string_view name) {
    if (take_prefix(name, "_") && find_type(name)) return true;  // the internal name of an array type
    return is_listed(
        name,
        "_char aclitem bigserial bit box char cid cidr circle cstring datemultirange daterange "
        "gtsvector inet int2vector int4multirange int4range int8multirange int8range jsonpath "
        "line lseg macaddr macaddr8 money name nummultirange numrange oid oidvector path "
        "pg_* point polygon record refcursor regclass regcollation regconfig regdictionary regnamespace "
        "regoper regoperator regproc regprocedure regrole regtype serial serial2 serial4 serial8 "
        "smallserial tid timetz tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector "
        "txid_snapshot unknown varbit void xid xid8 xml");
}

bool is_missing_function(std::string_view name) {
    return is_missing_type(name) || names_an_operator(name) || is_listed(name, kServerFunctions) ||
           name.ends_with("_privilege") ||
           is_listed(name,
                     "abbrev bpchar* acl* acosd area "
                     "array_to_tsvector asind "
                     "atan2d atand bound_box brin_* broadcast casefold "
                     "cash_words center col_description convert cosd cotd "
                     "crc32 crc32c current_query current_schemas "
                     "current_user cursor_to_xml* database_to_xml* dexp diagonal "
                     "diameter dlog1 dlog10 dround dtrunc enum_* family format_type gamma "
                     "get_current_ts_config getdatabaseencoding gin_* "
                     "height host hostmask icu_unicode_version inet_* is_normalized isclosed isempty "
                     "ishorizontal isopen isparallel isperp isvertical json* lgamma like_escape lo_* "
                     "loread "
                     "lower_inc lower_inf lowrite macaddr8_set7bit makeaclitem masklen merge_action "
                     "multirange mxid_age netmask network normalize notlike npoints numnode "
                     "obj_description parse_ident pclose pg_* phraseto_tsquery plainto_tsquery popen "
                     "query_to_xml* querytree radius random_normal range_agg range_intersect_agg "
                     "range_merge row_security_active schema_to_xml* session_user "
                     "set_masklen setseed setweight sha224 sha384 sha512 "
                     "shobj_description "
                     "similar_escape sind slope statement_timestamp strip "
                     "system_user table_to_xml* tand timeofday to_ascii "
                     "to_reg* to_ts* treat ts_* tsquery_phrase tsvector_to_array txid_* unicode_* "
                     "unistr "
                     "upper_inc upper_inf uuid* version websearch_to_tsquery width xml* xpath*");
}

bool is_missing_operator(std::string_view symbol) {
    return is_among(symbol,
                    "*< *<= *<> *= *> *>= ~<~ ~<=~ ~>~ ~>=~ ~= @@ @@@ @? @-@ !! "
                    "## ?|| ?- "
                    "?-| ?# <-> <<= >>= <<| |>> &< &> &<| |&> <^ >^ -|-");
}

bool is_missing_setting(std::string_view name) {
    return is_listed(
        name,
        "allow_* application_name archive_* array_nulls authentication_timeout autovacuum* "
        "backend_flush_after backslash_quote backtrace_functions bgwriter_* block_size bonjour* "
        "bytea_output check_function_bodies checkpoint_* client_connection_check_interval "
        "client_min_messages cluster_name commit_* compute_query_id config_file constraint_exclusion "
        "cpu_* createrole_self_grant cursor_tuple_fraction data_* datestyle deadlock_timeout debug_* "
        "default_* dynamic_* effective_cache_size effective_io_concurrency enable_async_append "
        "enable_bitmapscan enable_distinct_reordering enable_gathermerge enable_group_by_reordering "
        "enable_hashjoin enable_indexonlyscan enable_material enable_memoize enable_mergejoin "
        "enable_nestloop enable_par* enable_presorted_aggregate enable_self_join_elimination "
        "enable_seqscan enable_sort enable_tidscan escape_string_warning event_* exit_on_error "
        "extension_control_path external_pid_file extra_float_digits file_copy_method file_extend_method "
        "from_collapse_limit fsync full_page_writes geqo* gin_* gss_accept_delegation hash_mem_multiplier "
        "hba_file hot_standby* huge_page* icu_validation_level ident_file idle_* ignore_* in_hot_standby "
        "integer_datetimes intervalstyle io_combine_limit io_max_* io_workers is_superuser jit* "
        "join_collapse_limit krb_* lc_* listen_addresses lo_compat_privileges local_preload_libraries "
        "lock_timeout log_* logging_collector logical_decoding_work_mem maintenance_* max_* "
        "md5_password_warnings min_* multixact_* notify_buffers num_os_semaphores "
        "oauth_validator_libraries output_plugin_libraries parallel_* password_encryption plan_cache_mode "
        "port post_auth_delay pre_auth_delay primary_* quote_all_identifiers random_page_cost recovery_* "
        "recursive_worktable_factor remove_temp_files_after_crash reserved_connections "
        "restart_after_crash restore_command restrict_nonsystem_relation_kind role row_security "
        "scram_iterations search_path seed segment_size send_abort_* seq_page_cost serializable_buffers "
        "server_* session_* shared_* ssl* standard_conforming_strings stats_fetch_consistency "
        "subtransaction_buffers summarize_wal superuser_reserved_connections sync_replication_slots "
        "synchronize* synchronous_* syslog_* tcp_* temp_buffers temp_tablespaces timezone_abbreviations "
        "trace_* track_* transaction_* transform_null_equals unix_socket_* update_process_title vacuum_* "
        "wal_* xmlbinary xmloption zero_damaged_pages");
}

}  // namespace sortie::engine
