//! Reads C#'s namespaces, `using` lines and types, and hands their members to the modules that read them.
//!
//! Invariant: each part of a `partial` type is a symbol of its own. Only the linker, which sees
//! every file, joins them.

use super::members::parameters_in;
use super::types::{Named, erased, with_arity};
use super::variables::typed_members;
use super::{Reader, attributes_of, declaration, has_modifier};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Form, NameHash, Reach, Space, TOP_LEVEL, special};
use crate::semantics::frameworks::reading;
use crate::semantics::lang::{Walk, starts_upper, without_spaces};

/// Only the convention for names, as in `IDisposable`, tells an interface from a base class within one file.
pub fn is_named_like_interface(base: Node) -> bool {
    erased(base).strip_prefix('I').is_some_and(starts_upper)
}

impl Reader<'_> {
    /// Reads `node` if it is a declaration, and returns whether it is.
    pub fn declare(&mut self, node: Node) -> bool {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "class_declaration" | "struct_declaration" | "record_declaration" => self.class(Kind::Class, node),
            "interface_declaration" => self.class(Kind::Interface, node),
            "enum_declaration" => self.class(Kind::Enum, node),
            "enum_member_declaration_list" => self.enum_members(node),
            // Each member of the block reads its receiver.
            "extension_declaration" => {
                self.visit_optional(node.child("extension_body"));
            }
            "global_attribute" => node.children().for_each(|attribute| self.attribute(attribute)),
            "delegate_declaration" => self.delegate(node),
            "method_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "destructor_declaration" => self.method(Kind::Method, node),
            "constructor_declaration" => self.method(Kind::Constructor, node),
            "local_function_statement" => self.method(Kind::Function, node),
            "property_declaration" | "event_declaration" => self.property(node),
            "indexer_declaration" => self.indexer(node),
            "variable_declaration" => self.variables(node),
            _ => return false,
        }
        true
    }

    /// Reads `using Alias = Target;`, or a `using` that imports all of a namespace or type.
    fn using(&mut self, node: Node) {
        self.out.import_statement(node);
        let Some(path) = node.children().last() else { return };
        self.out.note_import(path.text());
        let imported = self.imported(path);
        self.out.refer(EdgeKind::Import, imported.target, path);
        let is_global = node.has_token("global");
        let reach = if is_global { Reach::Both } else { Reach::Inside };
        let Some(alias) = node.field("name") else { return self.out.wildcard(imported.applied, reach) };
        self.out.define(alias.text(), Space::TYPE, imported.applied, reach);
        if is_global {
            // The linker shares the aliases of the files that share a wildcard, and this one imports nothing new.
            let root = self.out.import("");
            self.out.wildcard(root, reach);
        }
    }

    /// What the path of a `using` names. Outside a namespace, it starts at the root.
    fn imported(&mut self, path: Node) -> Named {
        let target = match path.kind() {
            "identifier" | "qualified_name" if !path.text().contains(['<', ':']) => {
                let dotted = without_spaces(path.text());
                if self.out.current() == TOP_LEVEL {
                    self.out.absolute(&dotted, Space::TYPE)
                } else {
                    let mut names = dotted.split('.');
                    let first = self.out.lookup(names.next().unwrap_or(""), Space::IMPORT);
                    names.fold(first, |outer, name| self.out.member(outer, name, Space::TYPE))
                }
            }
            "identifier" | "qualified_name" | "generic_name" | "alias_qualified_name" => {
                return self.path(path, Space::TYPE);
            }
            _ => {
                let instance = self.annotation(path);
                self.out.type_of(instance)
            }
        };
        Named { target, applied: target }
    }

    fn namespace(&mut self, node: Node) {
        let open = self.out.open_namespace(&without_spaces(node.text_of("name")), node);
        for part in node.children().filter(|part| part.field_name() != "name") {
            self.visit(part);
        }
        self.out.close(open);
    }

    fn class(&mut self, kind: Kind, node: Node) {
        let bound_as = with_arity(node.text_of("name"), node.child("type_parameter_list"));
        self.out.define_symbol(&bound_as, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let form = if has_modifier(node, "partial") { Form::Partial } else { Form::Plain };
        let open = self.out.open(Declaration { form, ..declaration(kind, node) });
        self.attributes(node);
        self.type_parameters(node);
        // What follows an enum's colon is the integer type that holds it.
        if kind == Kind::Enum {
            let base = self.out.library("Enum", Vec::new());
            self.out.base(base);
        } else {
            self.bases(kind, node);
        }
        let params =
            parameters_in(node.child("parameter_list")).map(|param| (param.text_of("name"), param.text_of("type")));
        for (name, written) in typed_members(node).chain(params) {
            if written.trim_end_matches('?') == name {
                self.named_like_types.insert(NameHash::of(name));
            }
        }

        self.out.enter_members(Members::Seen);
        let outer_class = std::mem::replace(&mut self.class, open.id);
        self.primary_constructor(node);
        self.visit_field(node, "body");
        self.members_of_nullable(node);
        reading::class(self, node);
        self.class = outer_class;
        self.out.close(open);
    }

    /// A `Size?` is read as a `Size`, so a struct or enum gets the members by which code unwraps one.
    fn members_of_nullable(&mut self, node: Node) {
        let is_value_type = node.has_token("struct") || node.has_token("enum");
        if !is_value_type || has_modifier(node, "partial") || self.out.bound_here("Value").is_some() {
            return;
        }
        let value = self.out.instance_of(self.class);
        self.out.bind("Value", Space::VALUE, value);
        if self.out.bound_here("GetValueOrDefault").is_none() {
            let unwrap = self.out.function(Vec::new(), value);
            self.out.bind("GetValueOrDefault", Space::CALL, unwrap);
        }
    }

    fn bases(&mut self, kind: Kind, class: Node) {
        for written in children(class.child("base_list")).filter(|part| part.kind() != "argument_list") {
            let is_implemented = kind != Kind::Interface && is_named_like_interface(written);
            let edge = if is_implemented { EdgeKind::Implements } else { EdgeKind::Extends };
            let base = self.named_type(written.field("type").unwrap_or(written), edge);
            self.out.base(base);
        }
    }

    /// Reads the brackets of `class Dog(string name) : Animal(name)`. The parameters of a record are its properties,
    /// and those of any other type are members without a symbol.
    fn primary_constructor(&mut self, class: Node) {
        let Some(list) = class.child("parameter_list") else { return };
        let is_record = class.kind() == "record_declaration";
        let members = self.out.scope();
        if is_record {
            self.out.enter();
        }
        self.parameters(Some(list));
        let bases = class.child("base_list");
        let base_call = bases.map(|bases| bases.child("primary_constructor_base_type").unwrap_or(bases));
        if let Some(arguments) = base_call.and_then(|base_call| base_call.child("argument_list")) {
            self.call_constructor("base", Some(arguments), arguments);
        }
        self.out.leave(members);

        // The class's card shows the parameters, so the constructor that competes with the others needs no row.
        let params = self.out.symbol(self.class).params.clone();
        self.out.define_symbol(special::CONSTRUCTOR, Space::TERM, self.out.next_symbol(), Reach::Both);
        let unlisted = Declaration::new(Kind::Constructor, list);
        let open = self.out.open(Declaration { name: class.text_of("name"), form: Form::Anonymous, ..unlisted });
        self.out.symbol(open.id).params = params;
        self.out.close(open);
        if is_record {
            self.record_properties(class);
        }
    }

    /// A delegate is read as an alias of a function type.
    fn delegate(&mut self, node: Node) {
        let bound_as = with_arity(node.text_of("name"), node.field("type_parameters"));
        self.out.define_symbol(&bound_as, Space::TYPE, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(declaration(Kind::Type, node));
        self.type_parameters(node);
        let params = self.parameters(node.field("parameters"));
        let returns = self.annotation_of(node);
        let signature = self.out.function(params, returns);
        self.out.yields(signature, node.field("type"));
        self.out.close(open);
    }

    pub fn attributes(&mut self, node: Node) {
        for attribute in attributes_of(node) {
            self.attribute(attribute);
        }
    }

    /// Refers to the class, which for `[Route(Name = "a")]` is `RouteAttribute`, and to the members that are set.
    fn attribute(&mut self, attribute: Node) {
        let Some(written) = attribute.field("name") else { return };
        let has_suffix = erased(written).ends_with("Attribute");
        let class = self.path_with_suffix(written, Space::TYPE, if has_suffix { "" } else { "Attribute" }).target;
        self.out.refer(EdgeKind::Type, class, attribute);
        for argument in children(attribute.child("attribute_argument_list")) {
            if let Some(name) = argument.field("name")
                && argument.has_token("=")
            {
                let instance = self.out.instance(class);
                self.out.refer_member(EdgeKind::Construct, instance, name);
            }
            self.visit_optional(argument.children().last());
        }
    }
}
