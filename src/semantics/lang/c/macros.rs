//! Reads `#include` and `#define`, for C and C++. The grammars leave a macro's body as text, so it
//! is scanned for names.
//!
//! Invariant: the value of a macro with parameters is a tuple of the calls in its body that
//! involve them. From it the linker learns that `APPLY(run)` calls `run`.

use super::declaration;
use super::tokens::Token;
use crate::base::kinds::{EdgeKind, Kind, ParamKind, Reason};
use crate::semantics::extract::{Collector, Declaration, Node, ScopeId, children, lexemes};
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN};

/// A file with more object-like macros is a generated table, such as a chip's registers.
const MAX_CONSTANTS: usize = 1000;

/// The scope that the collector starts in.
const FILE_SCOPE: ScopeId = 0;

/// Marks a generated table as partly read, which makes [`define`] skip its constants.
pub fn check_number_of_constants(out: &mut Collector, root: Node) {
    let mut constants = root.descendants().filter(|node| node.kind() == "preproc_def");
    if constants.nth(MAX_CONSTANTS).is_some() {
        out.shortfall = Some(Reason::TooManyMacros);
    }
}

pub fn include(out: &mut Collector, node: Node) {
    out.import_statement(node);
    let header = out.import(node.text_of("path"));
    out.refer(EdgeKind::Import, header, node);
}

/// Reads the type in `API(Cart *) open()`, if `name` is such a macro, and gives an instance of it. The mask has
/// hidden the brackets, so the parser took the macro's name for the type.
pub fn wrapped_type(out: &mut Collector, name: Node) -> Option<ExprId> {
    let hidden = name.source_between(name.end(), name.following().next()?.start());
    let inside = hidden.trim_start().strip_prefix('(')?;
    out.refer_name(EdgeKind::Reference, name, Space::CALL);

    let mut class = None;
    let mut is_qualified = false;
    for word in lexemes::split(inside).into_iter().take_while(|&word| word != "<") {
        if (Token { text: word, ..Token::default() }).is_name() {
            class = match class {
                Some(scope) if is_qualified => Some(out.member(scope, word, Space::TYPE)),
                Some(_) => break,
                None => Some(out.lookup(word, Space::TYPE)),
            };
        }
        is_qualified = word == "::";
    }
    let class = out.refer(EdgeKind::Type, class.unwrap_or(UNKNOWN), name);
    Some(out.instance(class))
}

/// Reads a `#define`, which is a macro if it has parameters and a constant if it has none.
pub fn define(out: &mut Collector, node: Node) {
    let Some(name) = node.field("name") else { return };
    let params = node.field("parameters");
    let is_in_table = out.shortfall == Some(Reason::TooManyMacros);
    if params.is_none() && (is_include_guard(node, name) || is_in_table) {
        return;
    }

    // A macro outlives the function or namespace that it is defined in.
    let scope_around = out.scope();
    out.leave(FILE_SCOPE);
    out.define_symbol(name.text(), Space::TERM, out.next_symbol(), Reach::Both);
    let kind = if params.is_some() { Kind::Macro } else { Kind::Constant };
    let open = out.open(Declaration { body: node.field("value"), ..declaration(kind, node, name) });
    read_parameters(out, params);
    let calls = read_body(out, node);
    let value = if params.is_some() { out.tuple(calls) } else { UNKNOWN };
    out.yields(value, None);
    out.close(open);
    out.leave(scope_around);
}

/// Whether this is an empty `#define NAME` directly inside `#ifndef NAME`.
fn is_include_guard(define: Node, name: Node) -> bool {
    define.field("value").is_none() && define.parent().is_some_and(|parent| parent.text_of("name") == name.text())
}

fn read_parameters(out: &mut Collector, params: Option<Node>) {
    for param in children(params) {
        // A type variable gives each parameter a value that can be recognized in the body's calls.
        let value = out.type_variable(param.text(), UNKNOWN);
        out.param(param.text(), ParamKind::Positional, None, None, value);
        out.bind(param.text(), Space::TERM, value);
    }
    if params.is_some_and(|params| params.text().contains("...")) {
        out.param("", ParamKind::Variadic, None, None, UNKNOWN);
    }
}

/// A word or mark of a macro's body, with its neighbours, which are empty at the ends.
#[derive(Clone, Copy)]
struct Lexeme<'t> {
    before: &'t str,
    text: &'t str,
    after: &'t str,
}

impl<'t> Lexeme<'t> {
    fn at(lexemes: &[&'t str], index: usize) -> Self {
        Self {
            before: lexemes[..index].last().copied().unwrap_or(""),
            text: lexemes[index],
            after: lexemes.get(index + 1).copied().unwrap_or(""),
        }
    }

    /// Whether this is a name to look up, unlike those of `a.field`, `#quoted` and `pasted ## on`.
    fn is_free_name(self) -> bool {
        is_name(self.text) && !matches!(self.before, "." | "->" | "#" | "::") && self.after != "#"
    }

    fn is_member_name(self) -> bool {
        is_name(self.text) && matches!(self.before, "." | "->" | "::") && self.after != "#"
    }

    fn is_whole_argument(self) -> bool {
        matches!(self.before, "(" | ",") && matches!(self.after, ")" | ",")
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}

/// A round bracket in a macro's body that is not closed yet.
struct OpenBracket<'t> {
    /// The name that the bracket calls. It is empty if the bracket follows none.
    callee: &'t str,
    /// An argument is unknown unless it is just one of the macro's parameters.
    arguments: Vec<ExprId>,
}

/// Refers to the names in a macro's body. Gives its calls of parameters, and those that pass one on.
fn read_body(out: &mut Collector, define: Node) -> Vec<ExprId> {
    let Some(body) = define.field("value") else { return Vec::new() };
    let macro_name = define.text_of("name");
    let lexemes = body.lexemes();
    let mut brackets: Vec<OpenBracket> = Vec::new();
    let mut calls = Vec::new();
    let mut line = body.line();
    let mut counted = 0;
    for index in 0..lexemes.len() {
        let lexeme = Lexeme::at(&lexemes, index);
        let offset = lexeme.text.as_ptr().addr() - body.text().as_ptr().addr();
        line += body.text().as_bytes()[counted..offset].iter().filter(|&&byte| byte == b'\n').count() as u32;
        counted = offset;
        match lexeme.text {
            "(" => {
                // `item->action()` calls a member, whatever else the parameter `action` names.
                let is_free = index > 0 && Lexeme::at(&lexemes, index - 1).is_free_name();
                let callee = if is_free { lexeme.before } else { "" };
                brackets.push(OpenBracket { callee, arguments: vec![UNKNOWN] });
            }
            "," => {
                if let Some(bracket) = brackets.last_mut() {
                    bracket.arguments.push(UNKNOWN);
                }
            }
            ")" => {
                if let Some(bracket) = brackets.pop()
                    && is_call_with_parameter(out, &bracket)
                {
                    let callee = out.lookup(bracket.callee, Space::CALL);
                    calls.push(out.call(callee, bracket.arguments));
                }
            }
            word if lexeme.is_free_name() && word != macro_name => read_name(out, line, lexeme, brackets.last_mut()),
            word if lexeme.is_member_name() && out.bound_here(word).is_none() => {
                let member = out.member(UNKNOWN, word, Space::TERM);
                out.refer_on_line(EdgeKind::Reference, member, line);
            }
            _ => {}
        }
    }
    calls
}

fn is_call_with_parameter(out: &mut Collector, bracket: &OpenBracket) -> bool {
    if !is_name(bracket.callee) {
        return false;
    }
    let calls_parameter = out.bound_here(bracket.callee).is_some();
    let passes_parameter = bracket.arguments.iter().any(|&argument| argument != UNKNOWN);
    calls_parameter || passes_parameter
}

/// Notes a parameter that is passed on inside `bracket`, and refers to any name that is not a parameter.
fn read_name(out: &mut Collector, line: u32, name: Lexeme, bracket: Option<&mut OpenBracket>) {
    let Some(param) = out.bound_here(name.text) else {
        let used = out.lookup(name.text, Space::TERM.and(Space::TYPE));
        let edge = if name.after == "(" { EdgeKind::Call } else { EdgeKind::Reference };
        out.refer_on_line(edge, used, line);
        return;
    };
    if name.is_whole_argument()
        && let Some(bracket) = bracket
        && let Some(argument) = bracket.arguments.last_mut()
    {
        *argument = param;
    }
}
