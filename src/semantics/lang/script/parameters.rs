//! Reads and binds the parameters and type parameters of JavaScript and TypeScript functions.

use super::Reader;
use super::functions::{Context, Surroundings};
use super::jsdoc::Tag;
use super::literals::Wanted;
use crate::base::kinds::ParamKind;
use crate::base::text;
use crate::semantics::extract::{Node, children, fragment};
use crate::semantics::facts::{ExprId, UNKNOWN};

/// A parameter's name can be a whole pattern, which is cut to this length for the card.
const MAX_PARAMETER_CHARS: usize = 200;

/// The parts of `pattern: annotation = default`, which the two languages' grammars name differently.
struct Parameter<'t> {
    node: Node<'t>,
    pattern: Node<'t>,
    annotation: Option<Node<'t>>,
    default: Option<Node<'t>>,
}

impl<'t> Parameter<'t> {
    fn new(node: Node<'t>) -> Self {
        Self {
            node,
            pattern: node.field("pattern").or(node.field("left")).unwrap_or(node),
            annotation: node.field("type").and_then(Node::first),
            default: node.field("value").or(node.field("right")),
        }
    }

    fn kind(&self) -> ParamKind {
        if self.pattern.kind() == "rest_pattern" {
            ParamKind::Variadic
        } else if self.node.kind() == "optional_parameter" {
            ParamKind::Optional
        } else {
            ParamKind::Positional
        }
    }

    /// Whether the parameter also declares a field, as in `constructor(private store: Store)`.
    fn is_field(&self) -> bool {
        self.node.child("accessibility_modifier").is_some()
            || self.node.child("override_modifier").is_some()
            || self.node.has_token("readonly")
    }
}

impl Reader<'_> {
    /// Reads and binds a function's parameters, and returns the value that each takes.
    pub fn parameters(&mut self, function: Node, context: Context, around: Surroundings) -> Vec<ExprId> {
        let without_brackets = function.field("parameter");
        let mut values = Vec::new();
        for node in without_brackets.into_iter().chain(children(function.field("parameters"))) {
            let param = Parameter::new(node);
            let value = self.parameter_value(function, &param, values.len(), around);
            if param.pattern.kind() == "this" {
                // TypeScript's `this: T` gives the type of the receiver, and takes no argument.
                self.this.value = value;
            } else {
                values.push(self.bind_parameter(&param, value, context));
            }
        }
        values
    }

    /// A parameter's type comes from its annotation, or else a doc comment, the surroundings or its default.
    fn parameter_value(&mut self, function: Node, param: &Parameter, position: usize, around: Surroundings) -> ExprId {
        let name = param.node.first().unwrap_or(param.node).text();
        let documented = self.documented(function, Tag::Param(name));
        self.decorators(param.node);
        let written = match param.annotation {
            Some(annotation) => {
                let is_props = position == 0 && self.is_component(function);
                self.naming_fields(is_props, |reader| reader.annotation(annotation))
            }
            None => documented,
        };
        let default = self.visit_optional_wanted(param.default, Wanted::passed(written));
        if param.annotation.is_some() || documented != UNKNOWN {
            return written;
        }
        if around.call.is_some() {
            return self.out.callback_param(around.call, position);
        }
        // A rest parameter holds a list, and not the one argument at its position.
        if around.function == UNKNOWN || param.kind() == ParamKind::Variadic {
            return default;
        }
        let passed = self.out.input(around.function, position);
        self.out.first(&[passed, default])
    }

    /// Binds and records a parameter that holds `value`. Returns the value of one argument, which for `...rest` is an
    /// item of `value`.
    fn bind_parameter(&mut self, param: &Parameter, value: ExprId, context: Context) -> ExprId {
        let kind = param.kind();
        let is_rest = kind == ParamKind::Variadic;
        let names = if is_rest { param.pattern.first().unwrap_or(param.pattern) } else { param.pattern };
        self.bind_pattern(names, value, self.out.scope());
        let argument = if is_rest { self.out.implicit_call(value, "at") } else { value };

        if context == Context::Symbol {
            let name = text::clip(param.pattern.text().trim_start_matches('.').to_owned(), MAX_PARAMETER_CHARS);
            self.out.param(&name, kind, param.annotation.map(fragment), param.default, argument);
        }
        if let Some(class) = self.this.class
            && param.is_field()
        {
            let is_required = kind == ParamKind::Positional && param.default.is_none();
            self.parameter_field(class, param.node, value, is_required);
        }
        argument
    }

    /// Binds the `<T extends Bound = Default>` of a function, class or type. A default stands in for a missing bound.
    pub fn type_parameters(&mut self, node: Node, context: Context) {
        for param in children(node.field("type_parameters")) {
            let constraint = self.optional_annotation(param.field("constraint"));
            let default = self.optional_annotation(param.field("value"));
            let bound = self.out.first(&[constraint, default]);
            let in_signature = if context == Context::Symbol { Some(param) } else { None };
            self.out.type_param(param.text_of("name"), bound, in_signature);
        }
    }
}
