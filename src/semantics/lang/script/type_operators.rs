//! Reads the TypeScript types that are made from other types: `T["key"]`, `Pick<T, "key">`, `ReturnType<F>` and mapped
//! types. Those that simply stand for their argument, such as `Partial<T>`, are aliases in `library.stub`.
//!
//! Invariant: a key that such a type spells as a string is a use of that member.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::frameworks::script::react;

/// `Parameters<F>` is read as a tuple of this many.
const MAX_PARAMETERS: usize = 4;

impl Reader<'_> {
    /// Reads `Container["key"]`, which is a member, or `Container[number]`, which is an item.
    pub fn lookup_type(&mut self, node: Node) -> ExprId {
        let container = self.optional_annotation(node.first());
        let Some(key) = node.children().nth(1) else { return UNKNOWN };
        if key.text() == "number" {
            return self.out.implicit_call(container, "at");
        }
        if let Ok(position) = key.text().parse() {
            return self.out.item(container, position);
        }
        self.keys(container, key)
    }

    /// Reads `"a" | "b"` as keys of `container`, and returns any of those members.
    fn keys(&mut self, container: ExprId, keys: Node) -> ExprId {
        match (keys.kind(), keys.first()) {
            ("union_type" | "parenthesized_type", _) => {
                let members = keys.children().map(|key| self.keys(container, key)).collect();
                self.out.union(members)
            }
            ("literal_type", Some(key)) if key.kind() == "string" => {
                self.refer_key(EdgeKind::Reference, container, key)
            }
            _ => {
                self.annotation(keys);
                UNKNOWN
            }
        }
    }

    /// Reads the type arguments in `list`, which are those of the type called `generic`.
    pub fn type_arguments(&mut self, generic: &str, list: Option<Node>) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(list) {
            let value = match (generic, values.first()) {
                ("Pick" | "Omit", Some(&container)) => {
                    self.keys(container, argument);
                    UNKNOWN
                }
                // The second argument only chooses among the types of the first, and declares no fields.
                ("Extract" | "Exclude", Some(_)) => self.naming_fields(false, |reader| reader.annotation(argument)),
                _ => self.annotation(argument),
            };
            values.push(value);
        }
        values
    }

    /// A value of the type `name<arguments>`, if `name` is one that takes a function, class or promise apart.
    pub fn operator_result(&mut self, name: Node, arguments: &[ExprId]) -> Option<ExprId> {
        let &[operand] = arguments else { return None };
        if react::is_props_operator(self, name) {
            return Some(self.out.input(operand, 0));
        }
        let result = match name.text() {
            "Awaited" => self.awaited(operand),
            "InstanceType" => self.out.instance(operand),
            "ReturnType" => self.out.call(operand, vec![UNKNOWN]),
            "Parameters" => {
                let params = (0..MAX_PARAMETERS).map(|position| self.out.input(operand, position)).collect();
                self.out.tuple(params)
            }
            _ => return None,
        };
        Some(result)
    }

    /// Reads a type in braces. One that only maps each member of `T` to itself has the members of `T`.
    pub fn object_type(&mut self, node: Node) -> ExprId {
        let literal = self.anonymous_type(node, UNKNOWN);
        match mapped_source(node) {
            Some(source) => self.annotation(source),
            None => literal,
        }
    }
}

/// The `T` of `{ [K in keyof T]?: T[K] }`. The value may also be `T[K] | null`, a condition that ends in `T[K]`, or
/// the alias that is being declared, as in `type Deep<T> = { [K in keyof T]: Deep<T[K]> }`.
fn mapped_source(object: Node) -> Option<Node> {
    let signature = object.first()?;
    let clause = signature.child("mapped_type_clause").filter(|clause| clause.field("alias").is_none())?;
    let alias = object.parent().map_or("", |parent| parent.text_of("name"));
    let mut value = signature.field("type")?;
    while value.kind() != "lookup_type" {
        value = match value.kind() {
            "conditional_type" => value.field("alternative")?,
            "generic_type" if value.text_of("name") == alias => value.field("type_arguments")?.first()?,
            "union_type" => value.first()?,
            kind if kind.ends_with("type_annotation") => value.first()?,
            _ => return None,
        };
    }
    if value.children().last()?.text() != clause.text_of("name") {
        return None;
    }
    value.first().filter(|source| source.kind() == "type_identifier")
}
