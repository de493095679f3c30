//! The rows for languages that describe data and interfaces. The parent module explains how to read them.

use super::{PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "capnp",
        extensions: &["capnp"],
        grammar: || arborium_capnp::language().into(),
        patterns: "
            separators .
            class struct name=type_identifier body='[={] fields=field/field_identifier
            interface interface name=type_identifier#0 body='[={]
            enum enum name=enum_identifier body='[={] fields=enum_field/enum_member
            constant const name=const_identifier body=const_value
            method method name=method_identifier
            import import_using name=import_path as=type_identifier
            uses-type type_identifier name=@",
        ..PLAIN
    },
    Row {
        name: "graphql",
        extensions: &["graphql", "gql", "graphqls"],
        grammar: || arborium_graphql::language().into(),
        sharing: Sharing::Everything,
        patterns: "
            class object_type_definition,input_object_type_definition name=name doc=description
            & body=fields_definition,input_fields_definition fields=fields_definition,input_fields_definition/*/name
            & bases=implements_interfaces/~:named_type
            interface interface_type_definition name=name doc=description body=fields_definition
            & fields=fields_definition/*/name
            enum enum_type_definition name=name doc=description body=enum_values_definition
            & fields=enum_values_definition/*/enum_value
            type union_type_definition,scalar_type_definition name=name doc=description
            function operation_definition name=name body=selection_set
            function fragment_definition name=fragment_name body=selection_set
            skip implements_interfaces
            call fragment_spread name=fragment_name
            uses-type named_type name=@",
        ..PLAIN
    },
    Row {
        name: "protobuf",
        extensions: &["proto"],
        grammar: || arborium_proto::language().into(),
        sharing: Sharing::Package,
        patterns: "
            package package name=full_ident
            class message name=message_name body=message_body fields=message_body/field,map_field/identifier
            enum enum name=enum_name body=enum_body fields=enum_body/enum_field/identifier
            interface service name=service_name body='[={]
            method rpc name=rpc_name
            import import name=.path
            uses-type message_or_enum_type name=identifier#$ on=identifier#..$",
        ..PLAIN
    },
    Row {
        name: "sql",
        is_tooling: true,
        extensions: &["sql"],
        grammar: || arborium_sql::language().into(),
        sharing: Sharing::Everything,
        ignores_case: true,
        patterns: "
            comments marginalia
            class create_table name=object_reference#0/.name body=column_definitions,create_query
            & fields=column_definitions/column_definition/.name
            class create_view,create_materialized_view name=object_reference#0/.name body=create_query
            type create_type name=object_reference#0/.name
            function create_function name=object_reference#0/.name body=function_body
            function create_trigger name=object_reference#0/.name
            call invocation[!^:ERROR][!^/^:ERROR][!<:keyword_function][!^/<:keyword_function]
            & name=object_reference/.name
            uses object_reference[!^:invocation,field,all_fields]",
        ..PLAIN
    },
    Row {
        name: "thrift",
        extensions: &["thrift"],
        grammar: || arborium_thrift::language().into(),
        patterns: "
            class struct_definition,union_definition,exception_definition name=identifier#0 body='[={]
            & fields=field/identifier
            enum enum_definition name=identifier#0 body='[={] fields=identifier#1..
            interface service_definition name=identifier#0 body='[={]
            method function_definition name=identifier
            type typedef_definition name=typedef_identifier
            constant const_definition name=identifier body=literal
            import include_statement name=string last
            uses-type type,definition_type name=identifier#$ on=identifier#..$",
        ..PLAIN
    },
    Row {
        name: "wit",
        extensions: &["wit"],
        grammar: || arborium_wit::language().into(),
        sharing: Sharing::Folder,
        patterns: "
            interface interface_item,world_item body=body
            class record_item,resource_item body=body fields=body/record_field/.name
            enum enum_items,variant_items,flags_items body=body fields=body/enum_case+body/variant_case/.name
            type type_item name=.alias body=.type
            function func_item
            uses use_path[!1] name=id
            uses-type ty,handle name=id",
        ..PLAIN
    },
];
