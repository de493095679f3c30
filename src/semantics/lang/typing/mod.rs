//! Describes the types in a file for a delta, in a second pass over the tree that a reader has read.
//!
//! One pass serves every language. Each says in its `typing.rs` which nodes are which construct, and what its own types
//! are. This file has the walk, and those beside it have the constructs.
//!
//! Invariant: the pass looks up no name itself. It asks the collector what the reader made of each.

mod calls;
mod expressions;
mod functions;
mod syntax;
mod variables;

use std::mem;

use rustc_hash::FxHashMap;

use crate::base::kinds::Kind;
use crate::base::text;
use crate::semantics::extract::{Collector, Definition, Node, Spot, children, fragment};
use crate::semantics::facts::{
    Annotations, NO_TERM, Operand, SymbolIndex, TOP_LEVEL, Term, TermId, TypedUse, Typing, UnaryOperator, Usage,
    is_listed,
};
pub use syntax::{Construct, TypedSyntax};
use syntax::{after_token, has_word, is_in_one_of_several_types, operands};
use variables::Local;

/// A message quotes this much of a value's code.
const QUOTED_CHARS: usize = 40;

impl TypedSyntax {
    /// Adds the file's [`Typing`] to what the reader has collected, if the file is read for a delta.
    pub fn read(&'static self, out: &mut Collector, root: Node) {
        if out.is_checking() {
            read(out, root, self);
        }
    }
}

fn read(out: &mut Collector, root: Node, syntax: &'static TypedSyntax) {
    let mut constructs = FxHashMap::default();
    for &(construct, kinds) in syntax.constructs {
        constructs.extend(kinds.split(' ').map(|kind| (kind, construct)));
    }
    let symbols = out.definitions().iter().map(|definition| annotations(definition, syntax)).collect();
    let mut pass = Pass {
        out,
        syntax,
        constructs,
        typing: Typing { rules: syntax.rules, terms: vec![Term::Unknown], symbols, uses: Vec::new() },
        symbol: TOP_LEVEL,
        lacks_function: false,
        function: Function::default(),
        locals: FxHashMap::default(),
        tested: FxHashMap::default(),
        macro_depth: 0,
    };
    pass.visit(root);
    let typing = pass.typing;
    out.set_typing(typing);
}

fn annotations(definition: &Definition, syntax: &TypedSyntax) -> Annotations {
    let changes_types = |decorator: &String| {
        let path = decorator.trim_start_matches(['@', '#', '[']).split(['(', ']', ' ']).next().unwrap_or_default();
        let name = path.rsplit(['.', ':']).next().unwrap_or_default();
        syntax.plain_decorators.is_some_and(|plain| !is_listed(plain, name))
    };
    Annotations {
        params: definition.params.iter().map(|param| param.annotation.clone().unwrap_or_default()).collect(),
        holds: definition.returns.clone().unwrap_or_default(),
        is_decorated: !definition.decorators.is_empty(),
        is_opaque: definition.kind.is_callable() && definition.decorators.iter().any(changes_types),
        ..Annotations::default()
    }
}

struct Pass<'c> {
    out: &'c mut Collector,
    syntax: &'static TypedSyntax,
    constructs: FxHashMap<&'static str, Construct>,
    typing: Typing,
    /// The innermost symbol around this point.
    symbol: SymbolIndex,
    /// Whether that symbol is a function whose node is still to come, as it is at the start of `const load = () => 1`.
    lacks_function: bool,
    function: Function,
    locals: FxHashMap<Spot, Local>,
    /// The names that code may have tested by now, each with the offset of its last mention.
    tested: FxHashMap<String, usize>,
    macro_depth: usize,
}

/// What is known of the innermost function.
#[derive(Default)]
struct Function {
    /// Where the outermost function starts. Outside all functions it is 0.
    outermost_start: usize,
    /// What `return` must be given.
    result: TermId,
    /// Whether what it returns is awaited first.
    awaits_result: bool,
    returned: Vec<TermId>,
    is_generator: bool,
    is_untyped: bool,
    cannot_wait: bool,
}

impl Pass<'_> {
    fn construct(&self, node: Node) -> Option<Construct> {
        self.constructs.get(node.kind()).copied()
    }

    fn add(&mut self, term: Term) -> TermId {
        self.typing.terms.push(term);
        TermId(self.typing.terms.len() as u32 - 1)
    }

    fn unary(&mut self, operator: UnaryOperator, operand: TermId) -> TermId {
        if operand == NO_TERM { NO_TERM } else { self.add(Term::Unary(operator, operand)) }
    }

    /// A value of the type that is written at `node`.
    fn written(&mut self, node: Node) -> TermId {
        self.add(Term::Written(fragment(node), self.symbol))
    }

    fn demand(&mut self, term: TermId, usage: Usage, node: Node) {
        if term != NO_TERM && usage != Usage::GivenTo(NO_TERM) {
            let is_untyped = self.function.is_untyped;
            self.typing.uses.push(TypedUse { from: self.symbol, value: operand(term, node), usage, is_untyped });
        }
    }

    /// Adds a term whose own operands must suit it.
    fn evaluated(&mut self, term: Term, node: Node) -> TermId {
        let term = self.add(term);
        self.demand(term, Usage::Evaluated, node);
        term
    }

    /// Records the uses of types in `node`, and returns its term.
    fn visit(&mut self, node: Node) -> TermId {
        let Some(symbol) = self.declared_symbol(node) else { return self.visit_construct(node) };
        let outer = mem::replace(&mut self.symbol, symbol);
        self.lacks_function = self.out.symbol(symbol).kind.is_callable() && self.out.symbol(symbol).has_row();
        self.describe_symbol(node);
        let term = self.visit_construct(node);
        self.lacks_function = false;
        self.symbol = outer;
        term
    }

    fn declared_symbol(&mut self, node: Node) -> Option<SymbolIndex> {
        let symbol = self.out.symbol_declared_by(node)?;
        // A field that an assignment or a parameter declares does not hold that code.
        let is_inside_code = self.function.outermost_start > 0 && self.out.symbol(symbol).kind == Kind::Field;
        if symbol == self.symbol || is_inside_code { None } else { Some(symbol) }
    }

    /// Notes what the card of the current symbol does not say of its type.
    fn describe_symbol(&mut self, node: Node) {
        let kind = self.out.symbol(self.symbol).kind;
        let annotations = &mut self.typing.symbols[self.symbol.index()];
        if kind == Kind::Type {
            let aliased = after_token(node, &["="]).or(node.first().unwrap_or(node).field("type"));
            annotations.holds = aliased.or(node.field("type")).map(fragment).unwrap_or_default();
        }
        // A star or brackets beside the name are a part of the type that the card may leave out.
        let declarator = node.field("declarator").unwrap_or(node).kind();
        if matches!(declarator, "pointer_declarator" | "array_declarator")
            || (kind == Kind::Field && node.has_token("*"))
        {
            annotations.holds = "…".into();
        }
        let can_only_get = node.child("accessor_list").is_some_and(|accessors| {
            let mut setters =
                accessors.children().filter(|accessor| accessor.has_token("set") || accessor.has_token("init"));
            setters.all(|setter| has_word(setter, "private"))
        });
        annotations.is_opaque |= is_in_one_of_several_types(node);
        annotations.is_optional = node.has_token("?");
        annotations.has_default = node.has_token("=") || node.first().is_some_and(|inner| inner.has_token("="));
        annotations.is_read_only = can_only_get
            || self.syntax.read_only_words.split_terminator(' ').any(|word| has_word(node, word))
            || annotations.holds.split('[').next() == Some("Final");
    }

    fn visit_optional(&mut self, node: Option<Node>) -> TermId {
        node.map_or(NO_TERM, |node| self.visit(node))
    }

    fn visit_children(&mut self, node: Node) -> TermId {
        for child in node.children() {
            self.visit(child);
        }
        NO_TERM
    }

    /// Visits all children but some that were visited before.
    fn visit_others(&mut self, node: Node, visited: &[Option<Node>]) {
        for child in node.children().filter(|&child| !visited.contains(&Some(child))) {
            self.visit(child);
        }
    }

    /// Visits a value that is given to the place `wanted`. Each branch of it is held against the place by itself.
    fn visit_given(&mut self, node: Node, wanted: TermId) -> TermId {
        match self.construct(node) {
            Some(Construct::Branches) => self.branches(node, wanted),
            Some(Construct::Last) => self.last(node, wanted),
            _ => {
                self.expect_function(node, wanted);
                let term = self.visit(node);
                self.demand(term, Usage::GivenTo(wanted), node);
                term
            }
        }
    }

    fn last(&mut self, node: Node, wanted: TermId) -> TermId {
        let Some(last) = operands(node).pop() else { return NO_TERM };
        if node.has_token(";") {
            return self.visit_children(node);
        }
        self.visit_others(node, &[Some(last)]);
        self.visit_given(last, wanted)
    }

    fn branches(&mut self, node: Node, wanted: TermId) -> TermId {
        let condition = node.field("condition").or(after_token(node, &["if"]));
        // A condition may be written after the value that it guards.
        if let Some(condition) = condition {
            self.condition(condition);
        }
        for child in node.children().filter(|&child| Some(child) != condition) {
            let is_subject = child.field_name() == "value";
            let value = self.visit_given(child, if is_subject { NO_TERM } else { wanted });
            if is_subject {
                for arm in children(node.field("body")) {
                    self.demand_match(value, Some(child), arm.field("pattern"));
                }
            }
        }
        NO_TERM
    }

    fn condition(&mut self, node: Node) {
        let term = self.visit(node);
        self.demand(term, Usage::Condition, node);
    }
}

fn operand(term: TermId, node: Node) -> Operand {
    let start = &node.text()[..node.text().floor_char_boundary(4 * QUOTED_CHARS)];
    Operand { term, line: node.line(), code: text::clip(text::collapse(start), QUOTED_CHARS) }
}
