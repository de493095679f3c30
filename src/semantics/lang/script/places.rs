//! Works out the exact type that TypeScript wants at the place of a value, and demands that literals and tags have it.
//!
//! Invariant: a place has a type only if the compiler holds the value to it, which it does not behind `as`.

use rustc_hash::FxHashMap;

use super::Reader;
use super::jsdoc::is_in_javascript;
use super::shapes::{is_function, key_name, unquoted};
use super::written::exact_type;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Entry, ExprId, Literal, Shape, Space, UNKNOWN, Written, WrittenId};
use crate::semantics::lang::exhaustion::follows_test_of;

/// An argument after more tokens than this is not given a type, which keeps the work linear.
const MAX_TOKENS_BEFORE_ARGUMENT: usize = 32;

/// The attributes that React or a styling library adds to every component.
const UNIVERSAL_ATTRIBUTES: [&str; 6] = ["children", "css", "key", "ref", "sx", "tw"];

/// The exact types that have been worked out so far.
#[derive(Default)]
pub struct ExactTypes {
    /// What is wanted at a place, by the offsets at which it starts and ends.
    places: FxHashMap<(usize, usize), Option<Place>>,
    /// Those of the local variables, by the values that they are bound to.
    locals: FxHashMap<ExprId, WrittenId>,
}

#[derive(Clone, Copy)]
struct Place {
    wanted: WrittenId,
    /// Whether a literal there may have no other members. The result of a lambda without a written type may.
    is_exact: bool,
}

impl Reader<'_> {
    pub fn checks_types(&self, node: Node) -> bool {
        self.out.is_checking() && !is_in_javascript(node)
    }

    pub fn demand_members(&mut self, object: Node) {
        if !self.checks_types(object) {
            return;
        }
        let Some(place) = self.place(object) else { return };
        let mut literal = Literal::default();
        for member in object.children() {
            let key = member.field("key").or(member.field("name")).unwrap_or(member);
            // A number may stand for a variant whose value is not written.
            literal.is_open |= member.kind() == "spread_element" || key.kind() == "number";
            if member.kind() == "spread_element" {
                continue;
            }
            let key_type = match key_name(key) {
                Some(name) => self.constant(unquoted(name)),
                None => self.type_of_value(key.first()),
            };
            let value = self.type_of_value(member.field("value"));
            let must_be_known = place.is_exact && key.kind() != "number";
            literal.entries.push(Entry {
                key: key_type,
                value,
                needed_arguments: needed_arguments(member.field("value").unwrap_or(member)),
                line: key.line(),
                must_be_known,
            });
        }
        self.out.demand_shape(Shape::Literal { literal, wanted: place.wanted }, object);
    }

    /// Demands that the instance which `new` makes of `class` has the members that its place asks for.
    pub fn demand_instance(&mut self, creation: Node, class: ExprId) {
        if let Some(place) = self.place(creation) {
            self.out.demand_shape(Shape::Instance { class, wanted: place.wanted }, creation);
        }
    }

    pub fn demand_props(&mut self, tag: Node) {
        if !self.checks_types(tag) {
            return;
        }
        let mut literal = Literal { is_tag: true, ..Literal::default() };
        for attribute in tag.fields("attribute") {
            let Some(name) = attribute.first().filter(|name| name.kind() != "spread_element") else {
                literal.is_open = true;
                continue;
            };
            let key = self.constant(name.text());
            let value = self.type_of_value(attribute.children().nth(1));
            let must_be_known = !name.text().contains(['-', ':']) && !UNIVERSAL_ATTRIBUTES.contains(&name.text());
            literal.entries.push(Entry {
                key,
                value,
                needed_arguments: attribute.children().nth(1).and_then(Node::first).map_or(0, needed_arguments),
                line: name.line(),
                must_be_known,
            });
        }
        let is_content = |node: Node| node.kind() != "jsx_closing_element" && !node.text().trim().is_empty();
        if tag.kind() == "jsx_opening_element" && tag.following().any(is_content) {
            let (key, value) = (self.constant("children"), self.type_of_value(None));
            literal.entries.push(Entry { key, value, needed_arguments: 0, line: tag.line(), must_be_known: false });
        }
        let wanted = self.props(tag);
        self.out.demand_shape(Shape::Literal { literal, wanted }, tag);
    }

    fn props(&mut self, tag: Node) -> WrittenId {
        let component = self.type_of_value(tag.field("name"));
        self.out.write(Written::Props(component))
    }

    fn constant(&mut self, text: &str) -> WrittenId {
        self.out.write(Written::Constant(text.to_owned()))
    }

    pub fn member_type(&mut self, of: WrittenId, name: &str) -> WrittenId {
        let keys = self.constant(name);
        self.out.write(Written::Member { of, keys })
    }

    /// What is wanted of the value at `node`.
    fn place(&mut self, node: Node) -> Option<Place> {
        if let Some(&known) = self.exact_types.places.get(&(node.start(), node.end())) {
            return known;
        }
        let place = self.work_out_place(node);
        self.exact_types.places.insert((node.start(), node.end()), place);
        place
    }

    fn work_out_place(&mut self, node: Node) -> Option<Place> {
        let parent = node.parent()?;
        let is_value = matches!(node.field_name(), "value" | "right");
        let wanted = match parent.kind() {
            "parenthesized_expression" | "jsx_expression" | "ternary_expression" => return self.place(parent),
            "as_expression" if parent.has_token("const") => return self.place(parent),
            "binary_expression" if is_value && matches!(parent.text_of("operator"), "??" | "||" | "&&") => {
                return self.place(parent);
            }
            "pair" if is_value => {
                let object = self.place(parent.parent()?)?;
                let key = key_name(parent.field("key")?)?;
                return Some(Place { wanted: self.member_type(object.wanted, unquoted(key)), ..object });
            }
            "array" => {
                let list = self.place(parent)?;
                return Some(Place { wanted: self.out.write(Written::Item(list.wanted)), ..list });
            }
            "arrow_function" if node.field_name() == "body" => return self.result_place(parent),
            "return_statement" => return self.result_place(function_around(parent)?),
            "satisfies_expression" => exact_type(self.out, parent.children().nth(1)),
            "variable_declarator" | "public_field_definition" | "required_parameter" if is_value => {
                exact_type(self.out, Some(parent.field("type")?))
            }
            "assignment_expression" if is_value => self.type_of_value(parent.field("left")),
            "jsx_attribute" => {
                let props = self.props(parent.parent()?);
                self.member_type(props, parent.first()?.text())
            }
            "arguments" => {
                let earlier: Vec<Node> = node.preceding().take(MAX_TOKENS_BEFORE_ARGUMENT).collect();
                if earlier.len() == MAX_TOKENS_BEFORE_ARGUMENT
                    || earlier.iter().any(|arg| arg.kind() == "spread_element")
                {
                    return None;
                }
                let call = parent.parent()?;
                let position = earlier.iter().filter(|token| token.text() == ",").count();
                let callee = call.field("function").or(call.field("constructor"))?;
                if callee.text_of("property") == "push" {
                    let list = self.type_of_value(callee.field("object"));
                    self.out.write(Written::Item(list))
                } else {
                    let of = self.type_of_value(Some(callee));
                    self.out.write(Written::Input { of, position })
                }
            }
            _ => return None,
        };
        Some(Place { wanted, is_exact: true })
    }

    /// What a function must return.
    fn result_place(&mut self, function: Node) -> Option<Place> {
        if function.has_token("*") {
            return None;
        }
        if let Some(mut written) = function.field("return_type").and_then(Node::first) {
            if function.has_token("async") {
                written = written.field("type_arguments")?.first()?;
            }
            return Some(Place { wanted: exact_type(self.out, Some(written)), is_exact: true });
        }
        if !is_function(function) || function.has_token("async") {
            return None;
        }
        // The lambda of `items.map(…)` makes the items of the result.
        let call = function.parent().and_then(Node::parent);
        let written = match call
            .filter(|call| call.field("function").is_some_and(|callee| callee.text_of("property") == "map"))
        {
            Some(call) => Written::Item(self.place(call)?.wanted),
            None => Written::Output(self.place(function)?.wanted),
        };
        Some(Place { wanted: self.out.write(written), is_exact: false })
    }

    /// The declared type of a value that is written as a constant, a name, a member or a call.
    pub fn type_of_value(&mut self, node: Option<Node>) -> WrittenId {
        let Some(node) = node else { return exact_type(self.out, None) };
        let written = match node.kind() {
            "string" | "number" | "true" | "false" | "null" | "undefined" => return exact_type(self.out, Some(node)),
            "parenthesized_expression" | "non_null_expression" | "jsx_expression" => {
                return self.type_of_value(node.first());
            }
            "identifier" if self.out.means_variable(node.text(), Space::TERM) => {
                let local = self.out.local(node.text()).and_then(|(_, value)| self.exact_types.locals.get(&value));
                return local.copied().unwrap_or_else(|| exact_type(self.out, None));
            }
            "identifier" => Written::TypeOf(self.named_value(node)),
            "member_expression" => {
                let object = self.type_of_value(node.field("object"));
                let member = self.member_type(object, node.text_of("property"));
                let named = self.named_value(node);
                Written::First(member, self.out.write(Written::TypeOf(named)))
            }
            "call_expression" => Written::Output(self.type_of_value(node.field("function"))),
            _ => Written::Unknown,
        };
        self.out.write(written)
    }

    /// What `this.store.save` or the like names. It records no use.
    fn named_value(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first()) {
            ("identifier", _) => self.out.lookup(node.text(), Space::TERM),
            ("this", _) => self.this.value,
            ("member_expression", Some(object)) => {
                let object = self.named_value(object);
                self.out.member(object, node.text_of("property"), Space::TERM)
            }
            _ => UNKNOWN,
        }
    }

    /// Notes the type of the variable that the pattern `name` has just bound to `held`.
    pub fn note_local(&mut self, name: Node, held: ExprId) {
        if self.checks_types(name)
            && let Some(written) = self.type_of_pattern(name)
        {
            self.exact_types.locals.insert(held, written);
        }
    }

    /// Demands that what an object pattern takes apart has the member `key`.
    pub fn demand_key(&mut self, pattern: Node, key: Node) {
        if self.checks_types(key)
            && let Some(name) = key_name(key)
            && let Some(from) = self.type_of_pattern(pattern)
        {
            self.out.demand_shape(Shape::Takes { from, key: unquoted(name).to_owned() }, key);
        }
    }

    /// The type of the value that a pattern is given.
    fn type_of_pattern(&mut self, pattern: Node) -> Option<WrittenId> {
        if let Some(&known) = self.exact_types.places.get(&(pattern.start(), pattern.end())) {
            return known.map(|place| place.wanted);
        }
        let parent = pattern.parent()?;
        let wanted = match parent.kind() {
            "required_parameter" | "optional_parameter" | "variable_declarator" if parent.field("type").is_some() => {
                exact_type(self.out, parent.field("type"))
            }
            "required_parameter" => {
                let list = parent.parent()?;
                if list.first() != Some(parent) {
                    return None;
                }
                let of = self.place(list.parent()?)?.wanted;
                self.out.write(Written::Input { of, position: 0 })
            }
            "variable_declarator" if parent.parent()?.tokens().next()?.text() == "const" => {
                let value = parent.field("value")?;
                // A type guard can give the value more members than it is declared with.
                if pattern.kind() == "object_pattern" && follows_test_of(parent, value.text()) {
                    return None;
                }
                self.type_of_value(Some(value))
            }
            "object_pattern" => {
                let object = self.type_of_pattern(parent)?;
                self.member_type(object, pattern.text())
            }
            "pair_pattern" | "object_assignment_pattern" => {
                let object = self.type_of_pattern(parent.parent()?)?;
                self.member_type(object, unquoted(parent.first()?))
            }
            _ => return None,
        };
        self.exact_types.places.insert((pattern.start(), pattern.end()), Some(Place { wanted, is_exact: true }));
        Some(wanted)
    }
}

/// How many parameters of a function must be given. It is 0 for a setter, and for anything that is no function.
fn needed_arguments(function: Node) -> usize {
    if function.has_token("set") {
        return 0;
    }
    let is_needed = |param: &Node| {
        let is_plain = param.field("pattern").is_some_and(|name| !matches!(name.kind(), "this" | "rest_pattern"));
        param.kind() == "required_parameter" && is_plain && param.field("value").is_none()
    };
    children(function.field("parameters")).filter(is_needed).count()
        + usize::from(function.field("parameter").is_some())
}

/// The innermost function or method around `node`.
pub fn function_around(node: Node) -> Option<Node> {
    let mut around = node.ancestors();
    around.find(|&outer| {
        is_function(outer)
            || matches!(outer.kind(), "function_declaration" | "generator_function_declaration" | "method_definition")
    })
}
