//! The rows for shells and scripting languages. The parent module explains how to read them.

use super::{Imports, PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "awk",
        is_tooling: true,
        extensions: &["awk", "gawk"],
        grammar: || arborium_awk::language().into(),
        patterns: "
            function func_def params=param_list/* body=block
            call func_call
            import directive[=@include*] name=string all passed-on",
        ..PLAIN
    },
    Row {
        name: "bash",
        is_tooling: true,
        extensions: &["sh", "bash", "zsh", "ksh", "bats"],
        grammar: || tree_sitter_bash::LANGUAGE.into(),
        patterns: "
            function function_definition
            import command[.name=source,.] name=.argument#0 all passed-on
            call command name=.name/word",
        ..PLAIN
    },
    Row {
        name: "fish",
        is_tooling: true,
        extensions: &["fish"],
        grammar: || arborium_fish::language().into(),
        sharing: Sharing::Everything,
        patterns: "
            function function_definition body=*[!@name][!@option]#0
            import command[.name=source,.] name=.argument#0
            call command name=.name:word",
        ..PLAIN
    },
    Row {
        name: "gdscript",
        extensions: &["gd"],
        grammar: || tree_sitter_gdscript::LANGUAGE.into(),
        patterns: "
            receivers self
            module class_name_statement
            class class_definition bases=extends_statement/type
            function function_definition params=.parameters/identifier+.parameters/*/0 returns=.return_type
            constructor constructor_definition name='[=_init]
            function signal_statement
            enum enum_definition fields=.body/*/.left
            import const_statement,variable_statement name=.value:call[0=preload,load]/.arguments/string as=.name
            import extends_statement[^:source] name=string all passed-on
            constant const_statement body=.value
            variable variable_statement body=.value
            call call name=0:identifier
            call attribute_call name=0 on=<[<]/^|<",
        ..PLAIN
    },
    Row {
        name: "julia",
        extensions: &["jl"],
        grammar: || tree_sitter_julia::LANGUAGE.into(),
        sharing: Sharing::Everything,
        patterns: "
            separators .
            clauses
            module module_definition body=1
            function function_definition name=signature/~:call_expression#0/0 body=1 dotted
            & params=signature/~:argument_list#0/identifier+signature/~:argument_list#0/*/0 doc=<:string_literal
            function assignment name=0:call_expression/0|0:where_expression,typed_expression/0:call_expression/0 body=$
            & dotted
            & params=0/~:argument_list#0/identifier+0/~:argument_list#0/*/0 doc=<:string_literal
            macro macro_definition name=signature/call_expression/0 prefix=@ body=1 doc=<:string_literal
            class struct_definition name=type_head/~:identifier#0 body=1 bases=type_head/binary_expression/$:identifier
            & fields=typed_expression+identifier doc=<:string_literal
            interface abstract_definition name=type_head/~:identifier#0 doc=<:string_literal
            constant const_statement name=assignment/0:identifier body=assignment/$ doc=<:string_literal
            import call_expression[0=include] name=argument_list/string_literal
            import using_statement,import_statement
            & name=identifier+import_path/identifier#$+selected_import/0:identifier
            local assignment name=0:identifier
            call call_expression,broadcast_call_expression name=0
            call macrocall_expression name=macro_identifier",
        ..PLAIN
    },
    Row {
        name: "lua",
        extensions: &["lua"],
        grammar: || tree_sitter_lua::LANGUAGE.into(),
        patterns: "
            separators . :
            receivers self
            hidden-members
            function function_declaration[.name:identifier] params=.parameters/* private='[=local]
            function function_declaration params=.parameters/* dotted outside
            function assignment_statement[1/0:function_definition][^:variable_declaration] name=0/0 body=1/0/.body
            & params=1/0/.parameters/* outer=^ private=@
            function assignment_statement[1/0:function_definition][0/0:identifier] name=0/0 body=1/0/.body
            & params=1/0/.parameters/*
            function assignment_statement[1/0:function_definition] name=0/0:dot_index_expression body=1/0/.body
            & params=1/0/.parameters/* dotted outside
            function field[.value:function_definition] name=.name:identifier body=.value/.body
            & params=.value/.parameters/* outside
            import assignment_statement name=1/0:function_call[.name=require]/.arguments/string as=0/0:identifier
            import function_call[.name=require,dofile] name=.arguments/string
            local variable_list[^/^:variable_declaration] name=identifier
            block function_definition params=.parameters/*
            call function_call",
        ..PLAIN
    },
    Row {
        name: "matlab",
        extensions: &["m"],
        grammar: || arborium_matlab::language().into(),
        sharing: Sharing::Everything,
        patterns: "
            class class_definition body=properties,methods bases=superclasses/* fields=properties/property/.name
            & help-inside
            function function_definition body=block params=function_arguments/*+function_output/~:identifier
            & private=<:function_definition[^:source_file] help-inside
            local assignment name=.left:identifier+.left:multioutput_variable/identifier
            call function_call[!^:field_expression] name=.name:identifier",
        ..PLAIN
    },
    Row {
        name: "perl",
        extensions: &["pl", "pm", "t"],
        grammar: || arborium_perl::language().into(),
        imports: Imports::Modules,
        // The `block` patterns catch calls of Perl's built-in functions, so that the `call` pattern does not.
        patterns: "
            separators ::
            receivers $self $class __PACKAGE__
            module package_statement body=block
            function subroutine_declaration_statement,method_declaration_statement
            import use_statement[.module=parent,base] name=~:string_content
            import use_statement name=.module all
            import require_expression name=bareword
            block function_call_expression,ambiguous_function_call_expression[.function=open,print,printf,say,read,seek,join]
            block function_call_expression,ambiguous_function_call_expression[.function=bless,push,split,warn,die,rename,unlink]
            block function_call_expression,ambiguous_function_call_expression[.function=binmode,mkdir,select,index,system,send]
            call function_call_expression,ambiguous_function_call_expression name=.function/varname|.function
            call method_call_expression name=.method on=.invocant",
        ..PLAIN
    },
    Row {
        name: "powershell",
        is_tooling: true,
        extensions: &["ps1", "psm1"],
        grammar: || tree_sitter_powershell::LANGUAGE.into(),
        ignores_case: true,
        patterns: "
            receivers $this
            hidden-members
            function function_statement name=function_name body=script_block/script_block_body|script_block
            class class_statement name=simple_name#0 body='[={] bases=simple_name#1..
            & fields=class_property_definition/variable
            method class_method_definition name=simple_name body='[={]
            enum enum_statement name=simple_name body='[={] fields=enum_member/0
            import command[command_invokation_operator=.] name=.command_name all passed-on
            import command[.command_name=import-module]
            & name=.command_elements/*[!:command_argument_sep,command_parameter]#0 all
            call command name=.command_name:command_name
            call invokation_expression name=member_name on=0:type_literal/0|0",
        ..PLAIN
    },
    Row {
        name: "r",
        extensions: &["r"],
        grammar: || tree_sitter_r::LANGUAGE.into(),
        sharing: Sharing::Everything,
        patterns: "
            separators ::
            function binary_operator[.operator=<-,=,<<-][.rhs:function_definition] name=.lhs:identifier,string
            & body=.rhs/.body
            & params=.rhs/.parameters/*/.name
            variable binary_operator[.operator=<-,=] name=.lhs:identifier body=.rhs
            test call[.function=test_that] name=.arguments/argument#0/string body=.arguments/argument#1
            import call[.function=source] name=.arguments/argument#0/string all passed-on
            block function_definition params=.parameters/*/.name
            call call name=.function:identifier,namespace_operator",
        ..PLAIN
    },
    Row {
        name: "vim",
        extensions: &["vim"],
        grammar: || arborium_vim::language().into(),
        sharing: Sharing::Everything,
        patterns: "
            function function_definition name=function_declaration/.name body=body
            & private=function_declaration/.name[=s:*]
            import runtime_statement name=filenames/*
            import source_statement name=filename
            call call_expression name=.function",
        ..PLAIN
    },
];
