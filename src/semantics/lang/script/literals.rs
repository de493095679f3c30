//! Reads a value whose type the code around it gives, and passes that type on to the literals and lambdas inside.
//!
//! In `const cart: Cart = { items: [{ price: 1 }] }`, the annotation tells that `items` is a field of `Cart`, and
//! the type of that field tells what `price` is.
//!
//! Invariant: every key of an object literal is recorded. Where no type is expected, the linker keeps it as a candidate.

use super::Reader;
use super::declarations::{assigned, doc_above};
use super::jsdoc::Tag;
use super::shapes::{bare, is_function, is_object_with_methods, is_plain_string, key_name, unquoted};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Node};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The items of an array beyond this many are not looked for in a tuple type, so that they all share one expression.
const MAX_TUPLE_ITEMS: usize = 4;

/// The keys whose string tells a table or a chart which member of a row to show.
pub const COLUMN_KEYS: [&str; 4] = ["accessorKey", "dataIndex", "dataKey", "field"];

/// What the code around a value wants of it.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// The type that it should have.
    expected: ExprId,
    /// Whether it is stored or returned. An object literal then gets a type even if it has no methods, so that other
    /// code can reach its members.
    is_kept: bool,
}

impl Wanted {
    pub const NOTHING: Self = Self::passed(UNKNOWN);

    pub const fn passed(expected: ExprId) -> Self {
        Self { expected, is_kept: false }
    }

    pub const fn kept(expected: ExprId) -> Self {
        Self { expected, is_kept: true }
    }
}

/// Whether an expected type can make a difference to `node`. For most values, none needs to be worked out.
pub fn may_hold_literal(node: Node) -> bool {
    let inner = bare(node);
    match inner.kind() {
        "object" | "array" | "ternary_expression" | "binary_expression" => true,
        "call_expression" => inner.field("function").is_some_and(|callee| callee.text_of("property") == "map"),
        _ => is_function(inner),
    }
}

impl Reader<'_> {
    /// Like [`Walk::visit`], for a value of which something is wanted.
    pub fn visit_wanted(&mut self, node: Node, wanted: Wanted) -> ExprId {
        let expected = wanted.expected;
        if node.kind() == "object" {
            self.demand_members(node);
        }
        self.demand_exhaustion(node);
        match node.kind() {
            "object" if wanted.is_kept || self.keeps_literals || is_object_with_methods(node) => {
                self.anonymous_type(node, expected)
            }
            "object" => self.passed_object(node, expected),
            "array" => self.array(node, expected),
            "call_expression" | "new_expression" => self.call(node, expected),
            "parenthesized_expression" => self.parenthesized(node, wanted),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.assertion(node, wanted),
            "ternary_expression" => self.ternary(node, expected),
            "binary_expression" => self.binary(node, expected),
            _ if is_function(node) => {
                let around = self.surroundings(expected);
                self.lambda(node, around)
            }
            _ => self.visit(node),
        }
    }

    pub fn visit_optional_wanted(&mut self, node: Option<Node>, wanted: Wanted) -> ExprId {
        node.map_or(UNKNOWN, |node| self.visit_wanted(node, wanted))
    }

    /// Records a use of the member of `object` that `key` spells, with or without quotes, and gives the member.
    pub fn refer_key(&mut self, kind: EdgeKind, object: ExprId, key: Node) -> ExprId {
        let Some(name) = key_name(key) else {
            self.visit(key);
            return UNKNOWN;
        };
        let member = self.out.member(object, unquoted(name), Space::TERM);
        self.out.refer(kind, member, name)
    }

    /// Records a key of a literal that should be an `object`, and gives the type that the key's value should have.
    pub fn construct_key(&mut self, object: ExprId, key: Node) -> ExprId {
        let member = self.refer_key(EdgeKind::Construct, object, key);
        if COLUMN_KEYS.contains(&key.text()) {
            self.member_in_string(key.parent().and_then(|pair| pair.field("value")));
        }
        if object == UNKNOWN {
            return UNKNOWN;
        }
        // The keys of a `Record` are no members, but its values have a type all the same.
        let any_value = self.out.implicit_call(object, "at");
        self.out.first(&[member, any_value])
    }

    /// Records `value` as the name of a member of an unknown object, if it is a string.
    pub fn member_in_string(&mut self, value: Option<Node>) {
        if let Some(string) = value.filter(|&value| is_plain_string(value)) {
            self.refer_key(EdgeKind::Reference, UNKNOWN, string);
        }
    }

    /// Reads an object literal without methods that nothing keeps. It needs no type of its own.
    fn passed_object(&mut self, object: Node, expected: ExprId) -> ExprId {
        for entry in object.children() {
            if let Some(key) = entry.field("key") {
                let expected_value = self.construct_key(expected, key);
                self.visit_optional_wanted(entry.field("value"), Wanted::passed(expected_value));
            } else if entry.kind() == "spread_element" {
                self.visit_optional_wanted(entry.first(), Wanted::passed(expected));
            } else {
                self.refer_key(EdgeKind::Construct, expected, entry);
                self.visit(entry);
            }
        }
        UNKNOWN
    }

    /// Reads `key: value` in an object literal that has a type of its own, and binds it as a member.
    pub fn entry(&mut self, pair: Node, key: Node, expected: ExprId) {
        let Some(value) = pair.field("value") else { return };
        let value = if is_object_with_methods(bare(value)) {
            self.nested_object(key, value, expected)
        } else {
            self.visit_wanted(value, Wanted::passed(expected))
        };
        let held = self.out.held(value);
        self.out.bind(unquoted(key), Space::TERM, held);
    }

    /// Reads `list: build.query({ … })` or `add: { reducer() {} }` as a method, which gives that value.
    pub fn built_method(&mut self, pair: Node, key: Node, expected: ExprId) {
        let Some(value) = pair.field("value").filter(|value| matches!(value.kind(), "call_expression" | "object"))
        else {
            return self.entry(pair, key, expected);
        };
        self.out.define_symbol(unquoted(key), Space::TERM, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            body: value.field("arguments").or(Some(value)),
            doc: doc_above(pair),
            ..assigned(Kind::Method, pair, key, None)
        });
        let built = self.visit_wanted(value, Wanted::passed(expected));
        // The functions of an object are the parts of the method.
        for part in value.children().filter_map(|entry| entry.field("key").or(entry.field("name"))) {
            let function = self.out.member(built, unquoted(part), Space::TERM);
            self.out.refer(EdgeKind::Callback, function, part);
        }
        self.out.yields(built, None);
        self.out.close(open);
    }

    /// Reads an object with methods that is the value of the member `name`. The methods are named by the path to
    /// them, so `api = { users: { list() {} } }` defines `api.users.list`.
    pub fn nested_object(&mut self, name: Node, value: Node, expected: ExprId) -> ExprId {
        let open = self.out.open(Declaration { form: Form::Anonymous, ..assigned(Kind::Variable, value, name, None) });
        let instance = self.visit_wanted(value, Wanted::kept(expected));
        self.out.close(open);
        instance
    }

    /// An array is taken to hold items of the same type as its first.
    fn array(&mut self, node: Node, expected: ExprId) -> ExprId {
        let any_item = self.out.implicit_call(expected, "_item");
        let mut first_item = UNKNOWN;
        for (position, item) in node.children().enumerate() {
            let value = if item.kind() == "spread_element" {
                let source = self.visit_optional_wanted(item.first(), Wanted::passed(expected));
                self.out.implicit_call(source, "_item")
            } else if expected != UNKNOWN && position < MAX_TUPLE_ITEMS && may_hold_literal(item) {
                let tuple_item = self.out.item(expected, position);
                let expected_item = self.out.first(&[tuple_item, any_item]);
                self.visit_wanted(item, Wanted::passed(expected_item))
            } else {
                self.visit_wanted(item, Wanted::passed(any_item))
            };
            if position == 0 {
                first_item = value;
            }
        }
        self.out.library("Array", vec![first_item])
    }

    /// Reads `value as T`, `<T>value` or `value satisfies T`. The last only checks the value, and keeps its type.
    fn assertion(&mut self, node: Node, wanted: Wanted) -> ExprId {
        let first = node.first();
        let second = node.children().nth(1);
        let type_comes_first = node.kind() == "type_assertion";
        let value = if type_comes_first { second } else { first };
        let annotation = if type_comes_first { first.and_then(Node::first) } else { second };

        // `value as const` names no type.
        let Some(annotation) = annotation else { return self.visit_optional_wanted(value, wanted) };
        let asserted = self.annotation(annotation);
        // In `value as unknown as T`, only the last type says anything.
        let expected = if asserted == UNKNOWN { wanted.expected } else { asserted };
        let value = self.visit_optional_wanted(value, Wanted { expected, ..wanted });
        if node.kind() == "satisfies_expression" { value } else { asserted }
    }

    /// Brackets after a comment may be JSDoc's cast, `/** @type {T} */ (value)`.
    fn parenthesized(&mut self, node: Node, wanted: Wanted) -> ExprId {
        let follows_comment = node.preceding().next().is_some_and(|before| before.kind() == "comment");
        let documented = if follows_comment { self.documented(node, Tag::Type) } else { UNKNOWN };
        let expected = if documented == UNKNOWN { wanted.expected } else { documented };
        let mut value = UNKNOWN;
        for inner in node.children() {
            value = self.visit_wanted(inner, Wanted { expected, ..wanted });
        }
        if documented == UNKNOWN { value } else { self.out.first(&[documented, value]) }
    }
}
