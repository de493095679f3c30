//! The rows for compiled languages and for those that describe hardware. The parent module explains how to read them.

use super::{Imports, PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "ada",
        extensions: &["adb", "ads"],
        grammar: || arborium_ada::language().into(),
        imports: Imports::Modules,
        ignores_case: true,
        patterns: "
            separators .
            module package_declaration,package_body body=.name/>
            function subprogram_body name=function_specification,procedure_specification/.name
            & body='[=is] params=0/formal_part/*/identifier[!@subtype_mark]
            function expression_function_declaration name=function_specification/.name body=function_specification/>
            enum full_type_declaration[enumeration_type_definition] name=0 body=1 fields=1/*
            class full_type_declaration[~:record_definition] name=0 body=1 fields=~:component_declaration/0
            type full_type_declaration,subtype_declaration name=0
            constant object_declaration['=constant] name=.name#0 body=expression
            local object_declaration
            import with_clause name=identifier,selected_component
            import use_clause name=identifier,selected_component all
            call function_call,procedure_call_statement",
        ..PLAIN
    },
    Row {
        name: "d",
        extensions: &["d", "di"],
        grammar: || arborium_d::language().into(),
        imports: Imports::Modules,
        patterns: "
            separators .
            receivers this
            package module_declaration name=module_fully_qualified_name
            class class_declaration,struct_declaration,union_declaration,class_template_declaration,struct_template_declaration
            & name=identifier body=aggregate_body bases=base_class_list/*
            interface interface_declaration name=identifier body=aggregate_body
            enum enum_declaration name=identifier body=enum_body fields=enum_body/enum_members/*/0
            function func_declaration name=func_declarator/identifier body=specified_function_body
            & params=func_declarator/~:var_declarator/0 private=^:attribute_specifier/0[=private]
            constructor constructor name='[=this] body=specified_function_body
            import import name=module_fully_qualified_name all
            local auto_assignment,var_declarator name=identifier
            call new_expression name=type/qualified_identifier
            call postfix_expression['=(] name=0",
        ..PLAIN
    },
    Row {
        name: "fortran",
        extensions: &["f90", "f95", "f03", "f08"],
        grammar: || tree_sitter_fortran::LANGUAGE.into(),
        imports: Imports::Modules,
        ignores_case: true,
        patterns: "
            module module,submodule name=0/name body=1
            function function,subroutine name=0/.name body=1 params=0/.parameters/identifier
            function program name=program_statement/name body=1
            class derived_type_definition name=0/type_name body=1 fields=variable_declaration/.declarator
            skip interface
            import use_statement name=module_name only=included_items/identifier all passed-on
            local variable_declaration name=.declarator:identifier+.declarator/0:identifier
            call call_expression name=0:identifier
            call subroutine_call name=.subroutine:identifier",
        ..PLAIN
    },
    Row {
        name: "glsl",
        extensions: &["glsl", "vert", "frag", "geom", "tesc", "tese"],
        grammar: || tree_sitter_glsl::LANGUAGE_GLSL.into(),
        patterns: "
            function function_definition name=.declarator/.declarator
            class struct_specifier[.body] fields=.body/*/.declarator
            macro preproc_function_def body=.value
            import preproc_include name=.path all passed-on
            call call_expression name=.function:identifier",
        ..PLAIN
    },
    Row {
        name: "groovy",
        extensions: &["groovy", "gradle", "gvy"],
        file_names: &["Jenkinsfile"],
        grammar: || arborium_groovy::language().into(),
        imports: Imports::Packages,
        sharing: Sharing::Package,
        patterns: "
            separators .
            receivers this
            comments groovy_doc
            package groovy_package name=qualified_name
            class class_definition bases=.superclass
            function function_definition,function_declaration name=.function params=.parameters/*/.name
            & private=access_modifier[=private]
            import groovy_import[wildcard_import] name=.import all
            import groovy_import name=.import as=.import_alias last
            local declaration
            call function_call,juxt_function_call name=.function",
        ..PLAIN
    },
    Row {
        name: "objc",
        extensions: &["m", "mm"],
        grammar: || tree_sitter_objc::LANGUAGE.into(),
        sharing: Sharing::Everything,
        patterns: "
            joiner :
            receivers self
            hidden-members
            class class_interface,class_implementation name=identifier#0 bases=.superclass partial
            & body=method_declaration,property_declaration,instance_variables,implementation_definition
            interface protocol_declaration name=identifier#0 body=1
            method method_definition name=identifier body=compound_statement
            method method_declaration[!^:class_interface] name=identifier
            function function_definition name=.declarator/~:identifier#0 private=storage_class_specifier[=static]
            macro preproc_function_def body=.value
            import preproc_include name=.path:string_literal
            call message_expression name=.method on=.receiver
            call call_expression name=.function:identifier",
        ..PLAIN
    },
    Row {
        name: "odin",
        extensions: &["odin"],
        grammar: || tree_sitter_odin::LANGUAGE.into(),
        sharing: Sharing::Folder,
        patterns: "
            function procedure_declaration name=identifier#0 body=procedure/block
            & params=procedure/parameters/*/identifier
            function overloaded_procedure_declaration name=identifier#0
            class struct_declaration,union_declaration name=identifier#0 body='[={] fields=field/identifier
            enum enum_declaration name=identifier#0 body='[={] fields=identifier#1..
            constant const_declaration name=identifier#0 body=$
            import import_declaration name=string as=.alias last
            call call_expression name=.function:identifier on=<[^:member_expression]",
        ..PLAIN
    },
    Row {
        name: "pascal",
        extensions: &["pas", "dpr", "lpr"],
        grammar: || tree_sitter_pascal::LANGUAGE.into(),
        imports: Imports::Modules,
        ignores_case: true,
        patterns: "
            separators .
            receivers self
            package unit name=moduleName
            class declType[.type:declClass] body=.type/declSection,declProc,declField,declProp,kEnd
            & bases=.type/.parent:typeref
            interface declType[.type:declIntf] body=.type/declProc,kEnd
            type declType body=.type
            constant declConst body=.defaultValue/$
            function defProc name=.header/.name body=.header/> params=.header/.args/*/.name dotted
            import declUses name=moduleName all
            local declVar
            call exprCall name=.entity
            call statement name=identifier,exprDot",
        ..PLAIN
    },
    Row {
        name: "solidity",
        extensions: &["sol"],
        grammar: || tree_sitter_solidity::LANGUAGE.into(),
        patterns: "
            separators .
            receivers this
            class contract_declaration,library_declaration bases=inheritance_specifier/.ancestor
            interface interface_declaration bases=inheritance_specifier/.ancestor
            class struct_declaration fields=.body/*/.name
            enum enum_declaration fields=.body/*
            function function_definition,modifier_definition params=parameter/.name returns=.return_type
            & private=visibility[=private]
            constructor constructor_definition name='[=constructor]
            function event_definition,error_declaration
            variable state_variable_declaration body=.value
            import import_directive name=.source only=.import_name all passed-on
            call call_expression name=.function
            call emit_statement
            call revert_statement name=.error
            call modifier_invocation name=identifier",
        ..PLAIN
    },
    Row {
        name: "vb",
        extensions: &["vb"],
        grammar: || arborium_vb::language().into(),
        sharing: Sharing::Everything,
        ignores_case: true,
        patterns: "
            separators .
            receivers me
            class class_block,module_block,structure_block body=.name/>
            interface interface_block body=.name/>
            enum enum_block body=.name/> fields=enum_member/.name
            function method_declaration body=statement params=.parameters/*/.name private=.modifiers/*[=private]
            variable property_declaration body=get_accessor,set_accessor
            call invocation name=.target
            call new_expression name=.type",
        ..PLAIN
    },
    Row {
        name: "verilog",
        extensions: &["v", "sv", "svh", "vh"],
        grammar: || arborium_verilog::language().into(),
        sharing: Sharing::Everything,
        patterns: "
            class module_declaration name=module_header/simple_identifier
            & body=module_ansi_header,module_nonansi_header/>
            interface interface_declaration name=~:interface_identifier#0 body=1
            class class_declaration name=class_identifier#0 body=class_item
            module package_declaration name=package_identifier#0 body=1
            function function_declaration name=function_body_declaration/function_identifier#0
            & body=function_body_declaration/function_statement_or_null,tf_item_declaration,block_item_declaration
            function task_declaration name=task_body_declaration/task_identifier#0
            & body=task_body_declaration/statement_or_null,tf_item_declaration,block_item_declaration
            type type_declaration name=simple_identifier#$
            macro text_macro_definition name=text_macro_name/0 body=macro_text
            import include_compiler_directive name=double_quoted_string
            call module_instantiation,checker_instantiation,interface_instantiation,udp_instantiation,program_instantiation
            & name=0
            call tf_call name=simple_identifier
            call text_macro_usage name=text_macro_identifier",
        ..PLAIN
    },
    Row {
        name: "vhdl",
        extensions: &["vhd", "vhdl"],
        grammar: || arborium_vhdl::language().into(),
        imports: Imports::Modules,
        sharing: Sharing::Everything,
        ignores_case: true,
        patterns: "
            module package_declaration body=declarative_part
            class entity_declaration body=entity_header
            class architecture_body name=.entity+.name body=declarative_part,concurrent_statement_part
            function function_body,procedure_body name=.designator body=declarative_part,sequence_of_statements
            & params=function_parameter_clause,procedure_parameter_clause/*/identifier_list/*
            type full_type_declaration,subtype_declaration body=1
            constant constant_declaration name=identifier_list/0 body=default_expression
            local variable_declaration name=identifier_list/*
            import use_clause name=selected_name/.prefix/.suffix
            call entity_instantiation name=.entity/.suffix|.entity
            call component_instantiation name=.component
            call ambiguous_name name=.prefix:simple_name
            call function_call name=.function:simple_name
            call procedure_call_statement name=.procedure:simple_name",
        ..PLAIN
    },
    Row {
        name: "zig",
        extensions: &["zig"],
        grammar: || tree_sitter_zig::LANGUAGE.into(),
        patterns: "
            separators .
            receivers self Self
            import variable_declaration['=pub] name=builtin_function[0=@import]/arguments/string as=0 passed-on
            import variable_declaration name=builtin_function[0=@import]/arguments/string as=0
            import variable_declaration[0][field_expression/.object:builtin_function/0=@import]
            & name=field_expression/.object/arguments/string only=field_expression/.member
            class variable_declaration[struct_declaration,union_declaration,opaque_declaration] name=0 body=$/'[={]
            & fields=$/container_field/.name private=@[!'=pub]
            enum variable_declaration[enum_declaration] name=0 body=$/'[={] fields=$/container_field/.name
            & private=@[!'=pub]
            constant variable_declaration['=const] name=0 body=$ private=@[!'=pub]
            variable variable_declaration['=var] name=0 body=$ private=@[!'=pub]
            function function_declaration params=parameters/*/.name returns=.type private=@[!'=pub]
            test test_declaration name=string,identifier body=block
            call call_expression name=.function",
        ..PLAIN
    },
];
