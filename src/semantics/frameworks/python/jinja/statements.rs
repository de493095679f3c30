//! Reads a Django or Jinja template: its loops, variables, includes, macros and other tags.
//!
//! Invariant: a template has no symbols but its top level.

use super::expressions::{self, Macro, Macros, Operand, argument_name, item_of};
use super::tokens::{self, Token, split_at_word};
use super::{TemplateName, tag_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Render, ScopeId};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::markup::{self, Lines};

/// Blocks that are nested more deeply share a scope, which keeps lookups short.
const MAX_SCOPES: usize = 64;
/// An include is given no more than this many of the variables around it.
const MAX_PASSED_LOCALS: usize = 32;

pub fn read_template(out: &mut Collector, text: &str) {
    out.mark_as_lenient();
    out.enter();
    let mut reader = Reader { out, macros: Macros::default(), locals: Vec::new(), blocks: Vec::new() };
    let lines = Lines::of(text, 1);
    // The tag that ends the text which is being passed over.
    let mut awaited = None;
    for hole in markup::holes(text, &[("{{", "}}"), ("{%", "%}"), ("{#", "#}")]) {
        let tokens = if hole.open == "{#" { Vec::new() } else { tokens::of(&hole, &lines) };
        let Some((&tag, rest)) = tokens.split_first() else { continue };
        if awaited.is_some() {
            awaited.take_if(|name| tag.text.strip_prefix("end") == Some(*name));
        } else if hole.open == "{{" {
            reader.operands(&tokens);
        } else if matches!(tag.text, "comment" | "verbatim" | "raw") {
            awaited = Some(tag.text);
        } else {
            reader.tag(tag, rest);
        }
    }
}

struct Reader<'a, 't> {
    out: &'a mut Collector,
    macros: Macros<'t>,
    /// The variables that the template has bound around this point.
    locals: Vec<(String, ExprId)>,
    blocks: Vec<Block<'t>>,
}

/// A tag that is open, with what was there before it.
struct Block<'t> {
    tag: &'t str,
    outer: ScopeId,
    local_count: usize,
}

impl<'t> Reader<'_, 't> {
    fn operands(&mut self, tokens: &[Token<'t>]) -> Vec<Operand<'t>> {
        expressions::read(self.out, &self.macros, tokens)
    }

    fn value(&mut self, tokens: &[Token<'t>]) -> ExprId {
        self.operands(tokens).first().map_or(UNKNOWN, |operand| operand.value)
    }

    fn bind(&mut self, name: &str, value: ExprId) {
        self.out.bind(name, Space::ANY, value);
        self.locals.push((name.to_owned(), value));
    }

    /// Binds `a`, or each of `a, b`.
    fn bind_targets(&mut self, targets: &[Token], value: ExprId) {
        let names: Vec<&Token> = targets.iter().filter(|token| token.is_name()).collect();
        for (position, name) in names.iter().enumerate() {
            let part = if names.len() == 1 { value } else { self.out.item(value, position) };
            self.bind(name.text, part);
        }
    }

    fn open(&mut self, tag: &'t str) {
        if self.blocks.len() < MAX_SCOPES {
            self.blocks.push(Block { tag, outer: self.out.enter(), local_count: self.locals.len() });
        }
    }

    fn close(&mut self, tag: &str) {
        if let Some(position) = self.blocks.iter().rposition(|block| block.tag == tag) {
            self.out.leave(self.blocks[position].outer);
            self.locals.truncate(self.blocks[position].local_count);
            self.blocks.truncate(position);
        }
    }

    fn tag(&mut self, tag: Token<'t>, rest: &[Token<'t>]) {
        match tag.text {
            "load" | "block" => {}
            "if" | "elif" | "else" => _ = self.operands(rest),
            "for" => self.open_loop(rest),
            "with" | "blocktrans" | "blocktranslate" => self.open_with(tag.text, rest),
            "set" => {
                let (targets, value) = split_at_word(rest, "=");
                let value = self.value(value);
                // `{% set tally.count = 1 %}` binds nothing.
                if targets.iter().all(|token| token.text != ".") {
                    self.bind_targets(targets, value);
                }
            }
            "include" | "extends" => self.include(tag, rest),
            "import" | "from" => self.import(tag, rest),
            "macro" => self.open_macro(rest),
            name if let Some(opened) = name.strip_prefix("end") => self.close(opened),
            _ => self.other_tag(tag, rest),
        }
    }

    fn open_loop(&mut self, tokens: &[Token<'t>]) {
        let (targets, rest) = split_at_word(tokens, "in");
        let (items, test) = split_at_word(rest, "if");
        let items = self.value(items);
        let item = item_of(self.out, items);
        self.open("for");
        self.bind_targets(targets, item);
        self.operands(test);
    }

    /// Reads `with total=cart.total` or `with cart.total as total`.
    fn open_with(&mut self, tag: &'t str, tokens: &[Token<'t>]) {
        let (values, name) = split_at_word(tokens, "as");
        let operands = self.operands(values);
        self.open(tag);
        if let (Some(name), Some(operand)) = (name.first(), operands.last()) {
            self.bind(name.text, operand.value);
        }
        for operand in operands.iter().filter(|operand| !operand.label.is_empty()) {
            self.bind(operand.label, operand.value);
        }
    }

    fn include(&mut self, tag: Token<'t>, tokens: &[Token<'t>]) {
        let has_word = |word: &str| tokens.iter().any(|token| token.text == word);
        let passes_on = !has_word("only") && !has_word("without");
        let mut variables = Vec::new();
        if passes_on {
            variables = self.locals[self.locals.len().saturating_sub(MAX_PASSED_LOCALS)..].to_vec();
        }
        for operand in self.operands(tokens).iter().filter(|operand| !operand.label.is_empty()) {
            variables.push((operand.label.to_owned(), operand.value));
        }
        let (named, _) = split_at_word(tokens, "with");
        let is_computed = named.iter().any(|token| matches!(token.text, "|" | "~" | "+" | "%" | "("));
        let is_optional = has_word("ignore") || has_word("[");
        for name in named.iter().filter_map(|token| token.string()).take(MAX_PASSED_LOCALS) {
            let template = TemplateName::of(name);
            let is_optional = template.is_optional || is_optional || is_computed;
            let render = Render { variables: variables.clone(), passes_on, is_optional, ..template.render() };
            self.out.render(render, tag.line);
        }
    }

    /// Reads `import "forms.html" as forms` or `from "forms.html" import field, label as caption`.
    fn import(&mut self, tag: Token<'t>, tokens: &[Token<'t>]) {
        let Some(mut file) = tokens.iter().find_map(|token| token.string()).map(TemplateName::of) else { return };
        // The name may pass through a function, as in `theme("forms.html")`.
        file.is_optional |= tokens[0].string().is_none();
        self.out.render(Render { passes_on: true, ..file.render() }, tag.line);
        let (_, imported) = split_at_word(tokens, if tag.text == "from" { "import" } else { "as" });
        for entry in imported.split(|token| token.text == ",") {
            let Some(first) = entry.first() else { continue };
            let alias = split_at_word(entry, "as").1.first().unwrap_or(first);
            let name = if tag.text == "from" { first.text } else { "" };
            self.macros.insert(alias.text, Macro { file: file.clone(), name });
        }
    }

    fn open_macro(&mut self, tokens: &[Token<'t>]) {
        let [name, _bracket, params @ ..] = tokens else { return };
        let own_file = TemplateName { pattern: "./{stem}.*".to_owned(), is_optional: true };
        self.macros.insert(name.text, Macro { file: own_file, name: name.text });
        self.open("macro");
        for (position, param) in params.split(|token| token.text == ",").enumerate() {
            let Some(param) = param.first().filter(|param| param.is_name()) else { continue };
            let ways = [&position.to_string(), param.text];
            let given = ways.map(|way| self.out.lookup(&argument_name(name.text, way), Space::ANY));
            let value = self.out.union(given.to_vec());
            self.bind(param.text, value);
        }
    }

    /// Any other tag may be the project's own. With `as name` at its end, it binds its result.
    fn other_tag(&mut self, tag: Token<'t>, tokens: &[Token<'t>]) {
        let (arguments, name) = split_at_word(tokens, "as");
        self.operands(arguments);
        let function = self.out.lookup(&tag_name(tag.text), Space::ANY);
        self.out.refer_on_line(EdgeKind::Call, function, tag.line);
        if let Some(name) = name.first() {
            let result = self.out.call(function, Vec::new());
            self.bind(name.text, result);
        }
    }
}
