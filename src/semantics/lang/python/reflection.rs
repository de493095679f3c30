//! Reads the strings and keywords by which Python and its test tools look a name up: `getattr(cart, "total")`,
//! `patch("shop.cart.total")`, `replace(cart, total=0)` and `__all__`.
//!
//! Invariant: such a name is an edge if it is known what it is looked up in, and otherwise a candidate.

use super::module_files::PACKAGE_PATH;
use super::{Reader, last_name, string_text};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::python::syntax::{is_dotted_path, refer_dotted_path};
use crate::semantics::lang::{is_shouted, last_segment, starts_upper};

/// A call whose arguments have been read.
pub struct Call<'c, 't> {
    pub function: Node<'t>,
    /// The value before the dot, if the function is an attribute.
    pub receiver: ExprId,
    pub arguments: &'c [Node<'t>],
    pub values: &'c [ExprId],
}

impl Reader<'_> {
    /// Records what a call looks up by name, and returns the value of that if it is also the call's result.
    pub fn reflective_call(&mut self, call: &Call) -> Option<ExprId> {
        let name = last_name(call.function);
        let first = *call.arguments.first()?;
        let owner = call.function.field("object");
        let keywords = call.arguments.iter().copied();
        match (owner.map_or("", last_name), name) {
            (_, "getattr") => return self.named_attribute(EdgeKind::Reference, call),
            (_, "hasattr" | "spy") | ("patch", "object") => {
                self.named_attribute(EdgeKind::Reference, call);
            }
            (_, "patch") | ("patch", "dict") => refer_dotted_path(self.out, first),
            (_, "setattr" | "delattr") if string_text(first).is_some() => refer_dotted_path(self.out, first),
            (_, "setattr" | "delattr" | "__setattr__") => {
                self.named_attribute(EdgeKind::Write, call);
            }
            ("patch", "multiple") => self.refer_keywords(EdgeKind::Reference, call.values[0], keywords),
            ("" | "dataclasses" | "copy" | "attr" | "attrs", "replace" | "evolve") => {
                self.refer_keywords(EdgeKind::Construct, call.values[0], keywords);
            }
            (_, "_replace") => self.refer_keywords(EdgeKind::Construct, call.receiver, keywords),
            (_, "attrgetter" | "methodcaller") => self.mention_arguments(call),
            (_, "usefixtures" | "getfixturevalue") => {
                for &argument in call.arguments {
                    if let Some(fixture) = string_text(argument) {
                        self.fixture(fixture, argument, "");
                    }
                }
            }
            (_, "import_module") => {
                let module = string_text(first).filter(|module| is_dotted_path(module))?;
                let module = self.out.import(module);
                return Some(self.out.refer(EdgeKind::Import, module, first));
            }
            // This is how setuptools once made a namespace package.
            (_, "declare_namespace") => self.out.bind(PACKAGE_PATH, Space::ANY, UNKNOWN),
            ("__all__", "append" | "extend") => self.exported_names(first),
            (_, "get" | "pop" | "setdefault") => {
                let kind = if name == "get" { EdgeKind::Reference } else { EdgeKind::Write };
                string_text(first)?;
                return Some(self.refer_subscript(kind, owner?, call.receiver, first));
            }
            _ => {}
        }
        None
    }

    /// Reads the arguments of `getattr(cart, "total")`, and returns the attribute.
    fn named_attribute(&mut self, kind: EdgeKind, call: &Call) -> Option<ExprId> {
        let string = *call.arguments.get(1)?;
        let name = string_text(string)?;
        let attribute = self.out.member(call.values[0], name, Space::ANY);
        self.out.refer(kind, attribute, string);
        // An object of unknown type may be a module here, and the name that of a function or a constant.
        self.out.mention(name, string);
        Some(attribute)
    }

    /// Notes the variable in `plugin = import_module(name)`.
    pub fn note_unknown_module(&mut self, variable: Node, value: Node) {
        if is_unknown_module(value) {
            self.unknown_modules.insert(variable.text().to_owned());
        }
    }

    /// Reads the `name` of `plugin.name`, which can be that of any top-level symbol if `plugin` is an unknown module.
    pub fn member_of_unknown_module(&mut self, attribute: Node, name: Node) {
        let Some(object) = attribute.first() else { return };
        if is_unknown_module(object) || (object.is_leaf() && self.unknown_modules.contains(object.text())) {
            self.out.mention(name.text(), name);
        }
    }

    fn mention_arguments(&mut self, call: &Call) {
        for &argument in call.arguments {
            for name in string_text(argument).unwrap_or("").split_terminator('.') {
                self.out.mention(name, argument);
            }
        }
    }

    /// Settings name the classes that a framework imports by their whole path, as in `"shop.auth.TokenBackend"`.
    pub fn class_path(&mut self, string: Node) {
        let Some(path) = string_text(string).filter(|path| is_dotted_path(path)) else { return };
        let class = last_segment(path);
        if path.matches('.').count() >= 2 && !starts_upper(path) && starts_upper(class) && !is_shouted(class) {
            refer_dotted_path(self.out, string);
        }
    }

    /// Refers to the names in a value that goes into `__all__`.
    pub fn exported_names(&mut self, value: Node) {
        for string in value.descendants().chain([value]) {
            if let Some(name) = string_text(string) {
                let exported = self.out.lookup(name, Space::ANY);
                self.out.refer(EdgeKind::Reference, exported, string);
            }
        }
    }
}

/// Whether a value is a module that is chosen when the program runs.
fn is_unknown_module(value: Node) -> bool {
    match value.kind() {
        "call" => matches!(value.text_of("function"), "import_module" | "importlib.import_module" | "__import__"),
        "subscript" => value.text_of("value") == "sys.modules",
        _ => false,
    }
}
