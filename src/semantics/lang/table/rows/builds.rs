//! The rows for build systems, infrastructure and style sheets. The parent module explains how to read them.

use super::{PLAIN, Row, Sharing};

pub const ROWS: &[Row] = &[
    Row {
        name: "cmake",
        is_tooling: true,
        extensions: &["cmake"],
        file_names: &["CMakeLists.txt"],
        grammar: || tree_sitter_cmake::LANGUAGE.into(),
        sharing: Sharing::Everything,
        ignores_case: true,
        patterns: "
            function function_def name=0/argument_list/0 body=body
            macro macro_def name=0/argument_list/0 body=body
            import normal_command[0=include,add_subdirectory] name=argument_list/0
            constant normal_command[0=option,add_executable,add_library,add_custom_target]
            & name=argument_list/0[!~:variable_ref]
            & body=argument_list/1
            call normal_command name=0",
        ..PLAIN
    },
    Row {
        name: "css",
        is_tooling: true,
        extensions: &["css"],
        grammar: || tree_sitter_css::LANGUAGE.into(),
        patterns: "
            constant rule_set[^:stylesheet] name=selectors[!1]/class_selector[!1]/class_name body=block
            function keyframes_statement name=keyframes_name body=keyframe_block_list
            import import_statement name=string_value|call_expression/arguments/0
            skip rule_set",
        ..PLAIN
    },
    Row {
        name: "dockerfile",
        is_tooling: true,
        extensions: &["dockerfile"],
        file_names: &["Dockerfile", "Containerfile"],
        grammar: || arborium_dockerfile::language().into(),
        ignores_case: true,
        patterns: "
            constant from_instruction name=.as
            uses image_spec[!.tag]",
        ..PLAIN
    },
    Row {
        name: "hcl",
        is_tooling: true,
        extensions: &["tf", "hcl"],
        grammar: || tree_sitter_hcl::LANGUAGE.into(),
        sharing: Sharing::Folder,
        patterns: "
            variable block[0=variable] name=string_lit prefix=var. body=body dotted
            & doc=body/attribute[0=description]/1/literal_value
            constant block[0=resource] name=string_lit body=body dotted
            constant block[^/^:config_file][string_lit] name=identifier+string_lit body=body dotted
            & doc=body/attribute[0=description]/1/literal_value
            variable attribute[^/^:block/0=locals] name=0 prefix=local. body=1 dotted
            import attribute[0=source][^/^:block/0=module] name=1/literal_value
            uses variable_expr[=data] name=@+>:get_attr+>/>:get_attr
            uses variable_expr[>:get_attr] name=@+>",
        ..PLAIN
    },
    Row {
        name: "just",
        is_tooling: true,
        extensions: &["just"],
        file_names: &["justfile", "Justfile", ".justfile"],
        grammar: || arborium_just::language().into(),
        patterns: "
            function recipe name=recipe_header/.name body=recipe_body
            variable assignment name=.left body=.right
            import import name=string all passed-on
            call dependency,dependency_expression",
        ..PLAIN
    },
    Row {
        name: "make",
        is_tooling: true,
        extensions: &["mk", "mak"],
        file_names: &["Makefile", "makefile", "GNUmakefile"],
        grammar: || tree_sitter_make::LANGUAGE.into(),
        patterns: "
            macro define_directive body=.value
            function rule name=targets/0:word[!=.*,%*,*%,$*] body=recipe
            skip rule[targets=.*]
            import include_directive name=.filenames/* all passed-on
            call word[^:prerequisites] name=@",
        ..PLAIN
    },
    Row {
        name: "meson",
        is_tooling: true,
        file_names: &["meson.build"],
        grammar: || arborium_meson::language().into(),
        patterns: "
            variable operatorunit[!'=+=][1:normal_command] name=0:identifier body=1
            import normal_command[.command=subdir] name=variableunit/string",
        ..PLAIN
    },
    Row {
        name: "nix",
        is_tooling: true,
        extensions: &["nix"],
        grammar: || tree_sitter_nix::LANGUAGE.into(),
        patterns: "
            separators .
            import binding name=.expression:apply_expression[.function=import]/.argument:path_expression
            & as=.attrpath[^/^/^:let_expression]
            function binding[.expression:function_expression][^/^:attrset_expression] name=.attrpath outside
            & body=.expression/.body[!:function_expression]|.expression/.body/.body[!:function_expression]|.expression/.body/.body/.body
            & params=.expression/.universal+.expression/.formals/*/.name
            function binding[.expression:function_expression] name=.attrpath
            & body=.expression/.body[!:function_expression]|.expression/.body/.body[!:function_expression]|.expression/.body/.body/.body
            & params=.expression/.universal+.expression/.formals/*/.name
            variable binding[!^/^/^:apply_expression,list_expression] name=.attrpath[!1] body=.expression
            import path_expression[!interpolation] name=@[=./*,../*]
            local function_expression name=.universal+.formals/*/.name
            call apply_expression name=.function:variable_expression,select_expression",
        ..PLAIN
    },
    Row {
        name: "scss",
        extensions: &["scss"],
        grammar: tree_sitter_scss::language,
        sharing: Sharing::Everything,
        patterns: "
            function function_statement body=block
            macro mixin_statement body=block
            variable declaration[^:stylesheet] name=property_name[=$*] body=1
            constant rule_set[^:stylesheet] name=selectors[!1]/class_selector[!1]/class_name body=block
            import import_statement,forward_statement name=string_value all passed-on
            import use_statement name=string_value last
            call include_statement name=identifier
            call call_expression name=function_name",
        ..PLAIN
    },
    Row {
        name: "starlark",
        is_tooling: true,
        extensions: &["bzl", "star", "bazel"],
        file_names: &["BUILD", "WORKSPACE", "Tiltfile"],
        grammar: || tree_sitter_starlark::LANGUAGE.into(),
        patterns: "
            separators .
            function function_definition params=.parameters/identifier+.parameters/*/0 private=.name[=_*]
            & doc=.body/0:expression_statement/string
            import call[.function=load] name=.arguments/0:string only=.arguments/string#1..
            function assignment[.right:call/.function=rule,macro,aspect,repository_rule,provider] name=.left:identifier
            & body=.right
            constant assignment name=.left:identifier body=.right private=.left[=_*]
            call call name=.function",
        ..PLAIN
    },
];
