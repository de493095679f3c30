//! Tells a delta what Python's classes require, and what its subclasses, calls and dictionaries supply.
//!
//! Invariant: a class or method that an unknown decorator, a metaclass or a validator can change requires nothing.

use super::definitions::{decorators, has_decorator};
use super::records::{Flavor, writes_constructor};
use super::{Reader, keyword_value, last_name, string_text, unions};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{Conformance, ExprId, Mark, Need, Shape};

/// The decorators that leave a class's members and a method's parameters as they are written.
const PLAIN_DECORATORS: [&str; 11] = [
    "abstractmethod",
    "abstractproperty",
    "cached_property",
    "classmethod",
    "dataclass",
    "final",
    "override",
    "property",
    "runtime_checkable",
    "staticmethod",
    "total_ordering",
];

/// With one of these words in it, a record can get its values in other ways than from the arguments of a call.
const SIGNS_OF_OTHER_VALUES: [&str; 7] =
    ["KW_ONLY", "alias", "model_validator", "root_validator", "__new__", "table=", "init="];

/// The methods that every class has, and so meets a protocol with.
const METHODS_OF_OBJECT: [&str; 9] =
    ["__dir__", "__eq__", "__format__", "__hash__", "__init__", "__ne__", "__reduce__", "__repr__", "__str__"];

pub fn describe(out: &mut Collector, declaration: &Declaration) {
    let Declaration { node, outer, .. } = *declaration;
    let is_plain = |decorator: Node| PLAIN_DECORATORS.contains(&last_name(decorator)) || writes_constructor(decorator);
    out.mark_if(Mark::Rewritten, !decorators(outer).all(is_plain));
    out.mark_if(Mark::Final, has_decorator(outer, &["final"]));
    match node.kind() {
        "class_definition" => describe_class(out, node, outer),
        "function_definition" if declaration.kind == Kind::Method => describe_method(out, node, outer),
        "assignment" if declaration.kind == Kind::Field => describe_field(out, node),
        _ => {}
    }
    unions::describe(out, declaration);
}

fn has_base(class: Node, names: &[&str]) -> bool {
    children(class.field("superclasses")).any(|base| names.contains(&last_name(base)))
}

/// The class in whose body a statement stands directly.
fn class_around(statement: Node) -> Option<Node> {
    statement.parent()?.parent().filter(|class| class.kind() == "class_definition")
}

fn describe_class(out: &mut Collector, class: Node, outer: Node) {
    let bases = class.field("superclasses");
    let metaclass = keyword_value(bases, "metaclass").map(last_name);
    let is_protocol = has_base(class, &["Protocol"]);
    let (is_model, is_tuple) = (has_base(class, &["BaseModel"]), has_base(class, &["NamedTuple"]));
    out.mark_if(Mark::Mixes, true);
    out.mark_if(Mark::Extends, is_model || is_tuple);
    out.mark_if(Mark::Model, is_model);
    out.mark_if(Mark::Record, is_tuple || decorators(outer).any(writes_constructor));
    out.mark_if(Mark::Structural, is_protocol);

    let members = children(class.field("body"));
    let has_computed_base = children(bases).any(|base| matches!(base.kind(), "call" | "list_splat"));
    let makes_members = members.clone().any(|member| member.text_of("name") == "__getattr__");
    out.mark_if(Mark::Rewritten, has_computed_base || makes_members || metaclass.is_some_and(|name| name != "ABCMeta"));
    let takes_other_values = SIGNS_OF_OTHER_VALUES.iter().any(|sign| outer.text().contains(sign));
    out.mark_if(Mark::Lenient, takes_other_values);

    let name = class.text_of("name").trim_start_matches('_');
    let is_named_like_base =
        ["Abstract", "Base", "Mixin"].iter().any(|word| name.starts_with(word) || name.ends_with(word));
    let is_base = is_protocol || is_named_like_base || metaclass.is_some() || has_base(class, &["ABC"]);
    if !is_base && !members.clone().any(|member| has_decorator(member, &["abstractmethod"])) {
        out.demand_shape(Shape::Implements(Conformance::Substitute), class);
    }
    out.demand_shape(Shape::Extends, class);
}

fn describe_method(out: &mut Collector, method: Node, outer: Node) {
    let says_nothing = |statement: Node| {
        statement.kind() == "pass_statement"
            || (statement.kind() == "expression_statement"
                && statement.first().is_some_and(|value| matches!(value.kind(), "ellipsis" | "string")))
    };
    // A method of a protocol that has no code still does as one that returns nothing.
    let is_stub = class_around(outer).is_some_and(|class| has_base(class, &["Protocol"]))
        && children(method.field("body")).all(says_nothing)
        && !matches!(method.text_of("return_type"), "" | "None");
    let is_abstract = is_stub || has_decorator(outer, &["abstractmethod", "abstractproperty"]);
    out.mark_if(Mark::Abstract, is_abstract);
    out.mark_if(Mark::BarsInstances, is_abstract);
    out.mark_if(Mark::Supplied, METHODS_OF_OBJECT.contains(&method.text_of("name")));
    out.mark_if(Mark::Async, method.has_token("async"));
    out.mark_if(Mark::Overrides, has_decorator(outer, &["override"]));
    if !method.text_of("name").starts_with("__") || method.text_of("name") == "__call__" {
        out.demand_shape(Shape::Overrides(Conformance::Substitute), method);
    }
}

fn describe_field(out: &mut Collector, assignment: Node) {
    let Some(class) = assignment.parent().and_then(class_around) else { return };
    let (name, annotation, value) = (assignment.text_of("left"), assignment.field("type"), assignment.field("right"));
    let written = annotation.map_or("", Node::text);
    let is_declared = annotation.is_some() || value.is_some_and(|value| matches!(last_name(value), "ib" | "attrib"));
    if !is_declared || written.contains("ClassVar") {
        return;
    }
    out.mark_if(Mark::Parameter, true);
    let decorated = class.parent().unwrap_or(class);
    let says_so = |part: Node| part.text().contains("kw_only=True");
    out.mark_if(Mark::KeywordOnly, value.is_some_and(says_so) || decorators(decorated).any(says_so));
    // Only the base, which may be in another file, tells whether such a class is a model.
    out.mark_if(Mark::NoDefault, Flavor::Model.requires(name, annotation, value));
}

impl Reader<'_> {
    /// Demands that each of the `values` of a call has the members of its parameter, in case that is a protocol.
    pub fn demand_protocols(&mut self, callee: ExprId, values: &[ExprId], arguments: &[Node]) {
        if !self.out.is_checking() {
            return;
        }
        for (position, (&value, &argument)) in values.iter().zip(arguments).enumerate() {
            let Some(call) = self.out.labelled_call(callee, &values[..position], argument.text_of("name")) else {
                return;
            };
            let wanted = self.out.expected(call);
            self.out.demand(Need::Fits { value, wanted }, argument);
        }
    }

    /// Demands that a dictionary has each required key, if it should be a typed one like `expected`.
    pub fn demand_keys(&mut self, dictionary: Node, expected: ExprId) {
        if !self.out.is_checking() {
            return;
        }
        let key_of = |entry: Node| match entry.kind() {
            "keyword_argument" => Some(entry.text_of("name").to_owned()),
            _ => entry.field("key").and_then(string_text).map(str::to_owned),
        };
        let entries = dictionary.field("arguments").unwrap_or(dictionary).children();
        let Some(names) = entries.map(key_of).collect() else { return };
        // `cast` makes any dictionary pass, and `update` takes a part of one.
        let call = dictionary.parent().and_then(Node::parent).filter(|call| call.kind() == "call");
        if call.is_some_and(|call| matches!(last_name(call), "cast" | "update")) {
            return;
        }
        self.out.demand_shape(Shape::HasKeys { dictionary: expected, names }, dictionary);
    }
}
