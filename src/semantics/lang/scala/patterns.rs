//! Reads patterns, the cases of a match, and `for` comprehensions.
//!
//! Invariant: a name in a pattern is a new variable unless it starts with a capital or stands in backticks.

use super::{Reader, TERMS, plain_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// Reads the cases in `block`, and gives any of their values.
    pub fn cases(&mut self, block: Option<Node>, subject: ExprId) -> ExprId {
        let values = children(block).map(|case| self.scoped(|reader| reader.case(case, subject))).collect();
        self.out.union(values)
    }

    pub fn case(&mut self, case: Node, subject: ExprId) -> ExprId {
        let Some(pattern) = case.field("pattern") else { return self.visit(case) };
        self.pattern(pattern, subject);
        self.statements_from(Some(case), pattern.end())
    }

    /// Binds the variables of a pattern that `value` is matched against.
    pub fn pattern(&mut self, node: Node, value: ExprId) {
        self.matched(node, value);
    }

    /// Reads a pattern, and gives what `value` is known to be if it matches.
    fn matched(&mut self, node: Node, value: ExprId) -> ExprId {
        match node.kind() {
            "wildcard" | "xml_name" => {}
            "identifier" if !starts_upper(node.text()) && !node.text().starts_with('`') => {
                self.out.bind(node.text(), Space::TERM, value);
            }
            "typed_pattern" | "given_pattern" => {
                let tested = self.annotation(node.field("type"));
                node.fields("pattern").for_each(|inner| self.pattern(inner, tested));
                return tested;
            }
            "capture_pattern" => {
                let Some(inner) = node.field("pattern") else { return value };
                let mut whole = self.matched(inner, value);
                if inner.kind() == "repeat_pattern" {
                    whole = self.out.library("Seq", vec![value]);
                }
                self.out.bind(node.field("name").map_or("", plain_name), Space::TERM, whole);
                return whole;
            }
            "tuple_pattern" if node.children().nth(1).is_some() => {
                for (position, part) in node.children().enumerate() {
                    let item = self.out.item(value, position);
                    self.pattern(part, item);
                }
            }
            "case_class_pattern" => {
                let Some(name) = node.field("type") else { return value };
                let extractor = self.extractor_named(name);
                return self.extraction(extractor, name, &node.fields("pattern").collect::<Vec<_>>(), value);
            }
            "infix_pattern" => {
                let Some(name) = node.field("operator") else { return value };
                let extractor = self.out.lookup(plain_name(name), TERMS);
                let parts: Vec<Node> = node.fields("left").chain(node.fields("right")).collect();
                return self.extraction(extractor, name, &parts, value);
            }
            "named_pattern" => {
                let field =
                    node.first().map_or(UNKNOWN, |name| self.out.refer_member(EdgeKind::Destructure, value, name));
                node.children().skip(1).for_each(|inner| self.pattern(inner, field));
            }
            "interpolated_string_expression" | "interpolated_string" | "interpolation" | "block" | "xml_pattern" => {
                let parts = node.children().filter(|part| part.field_name() != "interpolator");
                parts.for_each(|part| self.pattern(part, UNKNOWN));
            }
            kind if kind.ends_with("_pattern") => {
                let options = node.children().map(|part| self.matched(part, value)).collect();
                return self.out.union(options);
            }
            _ => _ = self.visit(node),
        }
        value
    }

    /// Reads `Cart(total, items)`, whose parts are the results of `unapply` or else the fields of a case class.
    fn extraction(&mut self, extractor: ExprId, name: Node, parts: &[Node], value: ExprId) -> ExprId {
        self.out.refer(EdgeKind::Reference, extractor, name);
        let object = self.out.bare(extractor);
        let methods = ["unapply", "unapplySeq"].map(|method| self.out.member(object, method, Space::CALL));
        let unapply = self.out.add(Expr::FirstFunction(methods.into()));
        let result = self.out.refer_call(unapply, vec![value], name);
        let extracted = self.out.implicit_call(result, "_item");
        let instance = self.out.instance(extractor);
        let either = self.out.first(&[instance, object]);
        // What an extractor from outside gives is not known, and may be the repository's.
        let whole = self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: either });
        for (position, &part) in parts.iter().enumerate() {
            if part.kind() == "named_pattern" {
                self.pattern(part, whole);
                continue;
            }
            let field = self.out.item(whole, position);
            if part.kind() != "wildcard" {
                self.out.refer(EdgeKind::Destructure, field, part);
            }
            let given = if parts.len() == 1 { extracted } else { self.out.item(extracted, position) };
            let of_library = self.part_of_container(name.text(), position, value);
            let held = self.out.first(&[given, field, of_library]);
            self.pattern(part, held);
        }
        // Only a case class, which has a `copy`, is the type of what its pattern matches.
        let copy = self.out.implicit_call(whole, "copy");
        self.out.add(Expr::Narrowed { declared: value, tested: copy })
    }

    /// What a standard extractor takes out of `container` at a position.
    fn part_of_container(&mut self, extractor: &str, position: usize, container: ExprId) -> ExprId {
        match extractor {
            "::" | "+:" if position == 1 => container,
            "Some" | "Success" | "Right" | "::" | "+:" if position == 0 => self.out.implicit_call(container, "_item"),
            "List" | "Seq" | "Vector" | "Array" => self.out.implicit_call(container, "_item"),
            "Left" => self.out.implicit_call(container, "_left"),
            _ => UNKNOWN,
        }
    }

    /// Reads a `for`. With `yield`, its value is that of mapping its first generator.
    pub fn comprehension(&mut self, node: Node) -> ExprId {
        let mut first_source = None;
        for enumerator in children(node.child("enumerators")) {
            let mut parts = enumerator.children();
            if enumerator.first().is_some_and(|first| first.kind() != "guard")
                && let (Some(pattern), source) = (parts.next(), parts.next())
            {
                let mut value = self.visit_optional(source);
                if !enumerator.has_token("=") {
                    first_source.get_or_insert(value);
                    value = self.element_of(value);
                }
                self.pattern(pattern, value);
            }
            parts.for_each(|guard| _ = self.visit(guard));
        }
        let yielded = self.visit_field(node, "body");
        let map = self.out.member(first_source.unwrap_or(UNKNOWN), "map", Space::CALL);
        let function = self.out.function(vec![UNKNOWN], yielded);
        self.out.call(map, vec![function])
    }

    /// What a generator binds, which is what the source passes to the function of its `map` or `foreach`.
    fn element_of(&mut self, source: ExprId) -> ExprId {
        let mut options = vec![self.out.implicit_call(source, "_item")];
        for name in ["map", "foreach"] {
            let method = self.out.member(source, name, Space::CALL);
            let call = self.out.partial_call(method, &[]);
            options.push(self.out.callback_param(call, 0));
        }
        self.out.first(&options)
    }
}
