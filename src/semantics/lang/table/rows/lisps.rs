//! The rows for the Lisps. The parent module explains how to read them.
//!
//! These grammars know little but lists, so most patterns tell a form by its first word, as `list[0=define]` does.

use super::{Imports, PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "clojure",
        extensions: &["clj", "cljs", "cljc", "bb"],
        grammar: || arborium_clojure::language().into(),
        imports: Imports::Modules,
        patterns: "
            separators /
            package list_lit[0=ns] name=1/.name
            import vec_lit[^/0=:require,:use,require] name=0:sym_lit as=kwd_lit[=:as]/> only=kwd_lit[=:refer]/>/sym_lit
            function list_lit[0=defn,defn-,defmulti] name=1/.name doc=2:str_lit body=vec_lit#0/>|list_lit
            & params=vec_lit#0/~:sym_lit+list_lit/0:vec_lit/~:sym_lit private=0[=defn-]
            macro list_lit[0=defmacro] name=1/.name doc=2:str_lit body=vec_lit#0/>|list_lit params=vec_lit#0/~:sym_lit
            constant list_lit[0=def,defonce] name=1/.name body=$
            class list_lit[0=defrecord,deftype] name=1/.name body=3 fields=2/sym_lit
            interface list_lit[0=defprotocol] name=1/.name doc=2:str_lit body=list_lit
            test list_lit[0=deftest] name=1/.name body=2
            block list_lit[0=let,loop,fn,for,doseq,if-let,when-let] params=vec_lit#0/*#odd
            skip quoting_lit,dis_expr
            block list_lit[0=defmethod] params=vec_lit#$/~:sym_lit
            call list_lit name=0:sym_lit
            call sym_lit[^/0=->,->>,some->,some->>][</<] name=@
            uses sym_lit[<=map,mapv,mapcat,filter,remove,reduce,apply,partial,keep,sort-by,group-by] name=@",
        ..PLAIN
    },
    Row {
        name: "commonlisp",
        extensions: &["lisp", "lsp", "asd"],
        grammar: || arborium_commonlisp::language().into(),
        sharing: Sharing::Everything,
        ignores_case: true,
        patterns: "
            macro defun[0/.keyword=defmacro] name=0/.function_name doc=1:str_lit body=1 outer=^
            function defun name=0/.function_name:sym_lit doc=1:str_lit body=1 outer=^
            variable list_lit[0=defvar,defparameter,defconstant] name=1:sym_lit doc=3:str_lit body=2
            class list_lit[0=defclass,define-condition] name=1:sym_lit body=3 bases=2/sym_lit
            class list_lit[0=defstruct] name=1:sym_lit|1/0 body=2
            import list_lit[0=load] name=1:str_lit
            block list_lit[0=flet,labels,macrolet] params=1/*/0
            skip quoting_lit,defun_header
            call list_lit[!^/<=let,let*,do,do*][!<=dolist,dotimes,multiple-value-bind,destructuring-bind] name=0:sym_lit",
        ..PLAIN
    },
    Row {
        name: "elisp",
        extensions: &["el"],
        grammar: || arborium_elisp::language().into(),
        imports: Imports::Modules,
        sharing: Sharing::Everything,
        patterns: "
            package list[0=provide] name=1/symbol
            import list[0=require] name=1/symbol
            function function_definition doc=.docstring body=.parameters/>
            macro macro_definition doc=.docstring body=.parameters/>
            function list[0=cl-defun,cl-defgeneric,define-minor-mode,define-derived-mode] name=1:symbol doc=string#0
            & body=3
            macro list[0=cl-defmacro] name=1:symbol doc=3:string body=3
            variable special_form['=defvar,defconst][1] name=0:symbol doc=2:string body=1
            variable list[0=defcustom,defvar-local,defface] name=1:symbol doc=3:string body=2
            class list[0=defclass,cl-defstruct] name=1:symbol|1/0 body=2
            test list[0=ert-deftest] name=1:symbol body=3
            skip list[@parameters]
            skip quote['=']
            call list[!^[!<]/^/'=let,let*][!<=dolist,dotimes][!^/<=when-let,if-let,when-let*,if-let*] name=0:symbol",
        ..PLAIN
    },
    Row {
        name: "racket",
        extensions: &["rkt"],
        grammar: || tree_sitter_racket::LANGUAGE.into(),
        patterns: "
            function list[0=define,define/contract,define/public,define/private] name=1:list/0:symbol
            & params=1/symbol#1.. body=2
            function list[0=define][2/0=lambda,λ,case-lambda] name=1:symbol params=2/1/symbol body=2/2
            constant list[0=define] name=1:symbol body=2
            macro list[0=define-syntax,define-syntax-rule,define-simple-macro] name=1:symbol|1/0 body=2
            class list[0=struct,define-struct] name=1:symbol fields=list#0/symbol
            import list[0=require] name=string+list[0=only-in,except-in]/1:string all
            block list[0=let,let*,letrec,lambda,λ,for,for/list] params=1:symbol+list#0/symbol+list#0/list/0
            skip quote,sexp_comment
            call list name=0:symbol",
        ..PLAIN
    },
    Row {
        name: "scheme",
        extensions: &["scm", "ss", "sld", "sls"],
        grammar: || arborium_scheme::language().into(),
        patterns: "
            function list[0=define,define*,define-public] name=1:list/0:symbol params=1/symbol#1.. body=2
            function list[0=define,define-public][2/0=lambda,case-lambda] name=1:symbol params=2/1/symbol body=2/2
            constant list[0=define,define-public] name=1:symbol body=2
            macro list[0=define-syntax,define-syntax-rule,define-macro,defmacro] name=1:symbol|1/0 body=2
            class list[0=define-record-type] name=1:symbol|1/0 body=2
            import list[0=load,include] name=1:string all passed-on
            block list[0=let,let*,letrec,lambda,do] params=1:symbol+list#0/symbol+list#0/list/0
            skip quote
            call list name=0:symbol",
        ..PLAIN
    },
];
