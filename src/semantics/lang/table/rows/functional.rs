//! The rows for functional and logic languages. The parent module explains how to read them.

use super::{Imports, PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "elixir",
        extensions: &["ex", "exs"],
        grammar: || tree_sitter_elixir::LANGUAGE.into(),
        imports: Imports::Symbols,
        sharing: Sharing::Everything,
        patterns: "
            separators .
            receivers __MODULE__
            clauses
            class call[.target=defmodule,defprotocol] name=arguments/alias body=do_block dotted
            & doc=do_block/unary_operator/.operand[.target=moduledoc]/arguments/string,sigil
            class call[.target=defimpl] name=arguments/alias+arguments/keywords/pair#0/.value body=do_block dotted
            function call[.target=def,defp,defdelegate] body=do_block|arguments/1 private=.target[=defp]
            & name=arguments/0:identifier|arguments/0:call/0|arguments/0/.left:identifier|arguments/0/.left:call/0
            & doc=<[=@doc*]/0/*/string,sigil|<[=@*]/<[=@doc*]/0/*/string,sigil|<[=@*]/<[=@*]/<[=@doc*]/0/*/string,sigil
            macro call[.target=defmacro,defmacrop,defguard,defguardp] body=do_block|arguments/1 private=.target[=*p]
            & name=arguments/0:identifier|arguments/0:call/0|arguments/0/.left:identifier|arguments/0/.left:call/0
            & doc=<[=@doc*]/0/*/string,sigil|<[=@*]/<[=@doc*]/0/*/string,sigil|<[=@*]/<[=@*]/<[=@doc*]/0/*/string,sigil
            test call[.target=test] name=arguments/0:string body=do_block
            skip unary_operator[.operator=@][.operand/.target=doc,spec,impl,type,typep,opaque,callback]
            import call[.target=alias,require] name=arguments/0:alias as=arguments/keywords/pair/.value:alias last
            import call[.target=alias,require] name=arguments/0:dot/.left only=arguments/0:dot/.right:tuple/alias
            import call[.target=import] name=arguments/0:alias all
            & only=arguments/keywords/pair[.key=only:]/.value/keywords/pair/.key
            import call[.target=use] name=arguments/0:alias
            call call name=.target
            call identifier[@right][^/.operator=|>] name=@
            uses unary_operator[.operator=&] name=.operand:binary_operator/.left:identifier",
        ..PLAIN
    },
    Row {
        name: "elm",
        extensions: &["elm"],
        grammar: || tree_sitter_elm::LANGUAGE.into(),
        imports: Imports::Modules,
        patterns: "
            separators .
            clauses
            package module_declaration
            enum type_declaration body=.unionVariant fields=.unionVariant/.name
            type type_alias_declaration body=.typeExpression
            function type_annotation[^:file] header
            function value_declaration[^:file] name=.functionDeclarationLeft/0
            & params=.functionDeclarationLeft/~:lower_pattern
            function port_annotation
            import import_clause[.exposing/double_dot] name=.moduleName all
            import import_clause name=.moduleName as=.asClause/.name only=.exposing/exposed_value
            local function_declaration_left name=0
            local lower_pattern name=@
            call function_call_expr name=.target:value_expr
            call value_expr[<=|>] name=@
            uses value_qid name=@",
        ..PLAIN
    },
    Row {
        name: "erlang",
        extensions: &["erl", "hrl"],
        grammar: || tree_sitter_erlang::LANGUAGE.into(),
        patterns: "
            clauses
            package module_attribute
            function spec name=.fun arity=.sigs#0/.args/* header
            function fun_decl name=.clause/.name arity=.clause/.args/* body=.clause/.body
            class record_decl body=.fields fields=.fields/.name
            type type_alias,opaque name=.name/.name body=.ty
            macro pp_define name=.lhs/.name body=.replacement
            import pp_include,pp_include_lib name=.file all passed-on
            skip type_sig
            call call[^:remote/.module/.module=?MODULE] name=.expr:atom arity=.args/*
            call call name=.expr:atom arity=.args/* on=^:remote/.module/.module
            call macro_call_expr
            uses-type record_name",
        ..PLAIN
    },
    Row {
        name: "gleam",
        extensions: &["gleam"],
        grammar: || arborium_gleam::language().into(),
        patterns: "
            separators .
            enum type_definition name=type_name/.name body=data_constructors fields=data_constructors/*/.name
            type type_alias name=type_name/.name
            constant constant body=.value private=@[!visibility_modifier]
            function function params=.parameters/*/.name returns=.return_type private=@[!visibility_modifier]
            import import name=.module as=.alias only=.imports/*[!.alias]/.name last
            local let name=.pattern:identifier
            call function_call name=.function
            call identifier,field_access[@right][^/.operator=|>] name=@",
        ..PLAIN
    },
    Row {
        name: "haskell",
        extensions: &["hs"],
        grammar: || tree_sitter_haskell::LANGUAGE.into(),
        imports: Imports::Modules,
        patterns: "
            separators .
            comments haddock
            clauses
            package header name=.module
            enum data_type body=.constructors fields=.constructors/*/.constructor/.name
            type newtype,type_synonym body=.constructor|.type
            interface class body=.declarations
            block instance
            function signature[^:class_declarations]
            function signature[^:declarations] header
            function function,bind[^:declarations] body=.match params=.patterns/~:variable
            local function,bind[^:local_binds] name=.name+.patterns/~:variable+.pattern:variable
            local bind,lambda name=.pattern:variable+.patterns/~:variable
            import import['=qualified] name=.module as=.alias
            import import[!'=hiding][.names] name=.module as=.alias only=.names/*/.variable
            import import name=.module as=.alias all
            skip signature,exports
            call variable,qualified[@function] name=@
            call variable,qualified[@left_operand][^/.operator=$] name=@
            uses qualified name=@
            uses variable[!@name][!^:qualified] name=@",
        ..PLAIN
    },
    Row {
        name: "ocaml",
        extensions: &["ml"],
        grammar: || tree_sitter_ocaml::LANGUAGE_OCAML.into(),
        imports: Imports::FileNames,
        patterns: "
            separators .
            class module_binding name=module_name outer=^
            interface module_type_definition name=module_type_name
            type type_binding outer=^[!1] fields=.body:variant_declaration/*/0+.body:record_declaration/*/0
            type exception_definition name=constructor_declaration/0
            function let_binding[parameter|.body:fun_expression,function_expression][!^/^:let_expression]
            & name=.pattern:value_name
            & params=parameter/.pattern+parameter/~:value_pattern outer=^[!1]
            constant let_binding name=.pattern:value_name outer=^[!1]
            function external name=value_name
            import open_module name=.module all
            import include_module name=.module all passed-on
            local value_pattern name=@
            call application_expression name=.function:value_path",
        ..PLAIN
    },
    Row {
        name: "prolog",
        extensions: &["pl", "prolog", "plt"],
        grammar: || arborium_prolog::language().into(),
        patterns: "
            clauses
            function clause_term name=0:functional_notation/.function arity=0/arg_list/*[!:arg_list_separator]
            function clause_term[0/.operator=:-,-->,=>] name=0/0:functional_notation/.function|0/0:atom body=0/$
            & arity=0/0/arg_list/*[!:arg_list_separator]
            import functional_notation[^:directive_term][.function=use_module,ensure_loaded,consult,include] all
            & name=arg_list/0:atom|arg_list/0[.function=library]/arg_list/0
            call functional_notation[^/.operator:comma,semicolon|^/.operator[=:-,-->,=>,->,;]] name=.function
            & arity=arg_list/*[!:arg_list_separator]",
        ..PLAIN
    },
    Row {
        name: "rescript",
        extensions: &["res"],
        grammar: || arborium_rescript::language().into(),
        imports: Imports::FileNames,
        patterns: "
            separators .
            class module_binding body=.definition outer=^
            type type_binding outer=^[!1]
            function let_binding[.body:function] name=.pattern:value_identifier body=.body/.body outer=^[!1]
            & params=.body/.parameter+.body/.parameters/~:value_identifier
            constant let_binding name=.pattern:value_identifier outer=^[!1]
            function external_declaration name=value_identifier
            import open_statement name=0 all
            call call_expression name=.function
            call pipe_expression name=$:value_identifier,value_identifier_path",
        ..PLAIN
    },
];
