//! Reads the text of a type, in the notation of any of the languages, and looks up its names.
//!
//! Invariant: text that is not understood, a type parameter and a type of a dependency are all unknown.

use std::rc::Rc;

use super::Types;
use super::model::{ARRAY, Type};
use crate::base::kinds::{Kind, Provenance};
use crate::semantics::facts::{Expr, Form, NameHash, Sort, Space, TypeName};
use crate::semantics::link::names::SpelledName;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

/// Where a type is written.
#[derive(Clone, Copy)]
struct Scope<'s> {
    symbol: GlobalSymbol,
    /// What the type parameters of the symbol stand for, if it is an alias.
    args: &'s [Type],
}

impl Types<'_, '_> {
    /// The type that `text` spells inside a symbol.
    pub fn written(&mut self, text: &str, symbol: GlobalSymbol) -> Type {
        self.parse(text, Scope { symbol, args: &[] })
    }

    fn parse(&mut self, text: &str, scope: Scope) -> Type {
        let text = text.trim();
        if text.is_empty() || text.ends_with('…') {
            return Type::Unknown;
        }
        self.step(|this| this.parse_any(text, scope)).flatten().unwrap_or(Type::Unknown)
    }

    fn parse_all(&mut self, texts: &[&str], scope: Scope) -> Vec<Type> {
        texts.iter().map(|text| self.parse(text, scope)).collect()
    }

    fn parse_any(&mut self, text: &str, scope: Scope) -> Option<Type> {
        if self.rules.converts_freely {
            let name: String = text.trim_end_matches('&').split(' ').filter(|word| *word != "const").collect();
            return self.builtin_type(&name, &[], scope);
        }
        if let Some(function) = self.function_type(text, scope) {
            return Some(function);
        }
        let options = split(text, '|');
        if options.len() > 1 || text.starts_with('|') {
            return Some(Type::union(&self.parse_all(&options, scope)));
        }
        if let Some(inner) = text.strip_suffix('?').or(text.strip_prefix('?')) {
            return Some(self.parse(inner, scope).or_null());
        }
        if let Some(inner) = text.strip_prefix('*') {
            return if self.rules.has_references { None } else { Some(Type::pointer(self.parse(inner, scope), true)) };
        }
        if let Some(rest) = text.strip_prefix('&') {
            let rest = if rest.starts_with('\'') { rest.split_once(' ')?.1 } else { rest };
            let to = self.parse(rest.trim_start_matches("mut "), scope);
            return Some(Type::pointer(to, rest.starts_with("mut ")));
        }
        if let Some(item) = text.strip_suffix("[]") {
            let item = self.parse(item.trim_start_matches("readonly "), scope);
            // An array binds more tightly than whatever was not understood.
            return if text.contains(' ') && item.is_unknown() { None } else { Some(self.array_of(item)) };
        }
        match text.chars().next()? {
            '"' | '\'' => self.quoted(text, scope),
            '(' | '[' | '{' => self.bracketed(text, scope),
            _ => self.named(text, scope),
        }
    }

    fn array_of(&self, item: Type) -> Type {
        Type::builtin(self.rules.array, ARRAY, vec![item])
    }

    /// Reads `(count: number) => string`, `(Int) -> String`, `fn(i32) -> String` or `func(int) string`.
    fn function_type(&mut self, text: &str, scope: Scope) -> Option<Type> {
        let after_keyword = text.strip_prefix("func").or(text.strip_prefix("fn"));
        let list = after_keyword.unwrap_or(text);
        if !list.starts_with('(') {
            return None;
        }
        let (inside, rest) = in_brackets(list)?;
        let result = rest.strip_prefix("=>").or(rest.strip_prefix("->")).or(after_keyword.and(Some(rest)))?;
        let entries = split(inside, ',');
        if inside.contains("...") || inside.starts_with("this") {
            return Some(Type::Function(None));
        }
        let required = entries.iter().filter(|entry| !entry.contains("?:")).count();
        let params = self.entries(&entries, scope);
        Some(Type::function(params, required, if result.is_empty() { Type::Void } else { self.parse(result, scope) }))
    }

    /// The types in a list of parameters, results or items, without their names.
    fn entries(&mut self, entries: &[&str], scope: Scope) -> Vec<Type> {
        let has_names = self.rules.counts_results && entries.iter().any(|entry| after_leading_name(entry).is_some());
        let mut types: Vec<Type> = Vec::new();
        for entry in entries.iter().rev() {
            let parsed = match (&split(entry, ':')[..], &split(entry, ' ')[..]) {
                // In `a, b int`, a name has the type that comes next.
                _ if has_names => match after_leading_name(entry) {
                    Some(written) => self.parse(written, scope),
                    None => types.last().cloned().unwrap_or(Type::Unknown),
                },
                ([name, written], _) if name.ends_with('?') => self.parse(written, scope).or_null(),
                ([_, written], _) if !entry.contains("::") => self.parse(written, scope),
                (_, [written, _]) if self.rules.counts_type_arguments => self.parse(written, scope),
                _ => self.parse(entry, scope),
            };
            types.push(parsed);
        }
        types.reverse();
        types
    }

    fn quoted(&mut self, text: &str, scope: Scope) -> Option<Type> {
        let literal = string_literal(text)?;
        Some(if self.rules.has_literal_types { literal } else { self.parse(text.trim_matches(['"', '\'']), scope) })
    }

    fn bracketed(&mut self, text: &str, scope: Scope) -> Option<Type> {
        let (inside, rest) = in_brackets(text)?;
        if text.starts_with('[') && self.rules.counts_results {
            let item = self.parse(rest, scope);
            return Some(self.array_of(item));
        }
        if !rest.is_empty() {
            return None;
        }
        if text.starts_with('{') {
            return record(inside);
        }
        if text.starts_with('[') && !self.rules.has_literal_types {
            if let [key, value] = split(inside, ':')[..]
                && !inside.contains("::")
            {
                return Some(Type::builtin(Sort::Map, "", self.parse_all(&[key, value], scope)));
            }
            let item = self.parse(split(inside, ';').first()?, scope);
            return Some(self.array_of(item));
        }
        if (inside.contains("...") && !self.rules.counts_results) || (text.starts_with('[') && inside.contains('?')) {
            return None;
        }
        let mut items = self.entries(&split(inside, ','), scope);
        Some(match items.len() {
            0 if text.starts_with('(') => Type::Void,
            1 if text.starts_with('(') && !inside.ends_with(',') => items.remove(0),
            _ => Type::Tuple(items.into()),
        })
    }

    /// Reads a name, which may have a path before it and type arguments after it.
    fn named(&mut self, text: &str, scope: Scope) -> Option<Type> {
        let (path, list) = text.split_at(text.find(['<', '[']).unwrap_or(text.len()));
        let (inside, rest) = if list.is_empty() { ("", "") } else { in_brackets(list)? };
        if path == "map" && !rest.is_empty() {
            return Some(Type::builtin(Sort::Map, "map", self.parse_all(&[inside, rest], scope)));
        }
        let is_path = path.chars().all(|letter| letter.is_alphanumeric() || "_.:\\".contains(letter));
        // In `Cart["total"]` and `int[,]`, the brackets hold no type arguments.
        let is_indexed = list.starts_with('[') && !self.rules.has_loose_operators && !self.rules.counts_results;
        if !is_path || !rest.is_empty() || is_indexed {
            return None;
        }
        if let Some(found) = self.type_parameter(path, scope) {
            return Some(found);
        }
        let mut args = split(inside, ',');
        args.retain(|arg| !arg.starts_with('\'') || string_literal(arg).is_some());
        let last_name = path.rsplit(['.', ':', '\\']).next()?;
        match self.look_up(path, args.len(), scope.symbol) {
            Value::Named(found, _) if !self.program.is_library(found[0].symbol.file) => {
                let symbol = self.program.whole(found[0].symbol);
                if found.iter().any(|twin| self.program.whole(twin.symbol) != symbol) {
                    return None;
                }
                let args = self.parse_all(&args, scope);
                Some(self.type_declared_by(symbol, &args))
            }
            Value::Outside(outsider) if outsider.provenance().is_some_and(|from| from != Provenance::Standard) => None,
            Value::Named(..) | Value::Outside(_) | Value::Unknown => self.builtin_type(last_name, &args, scope),
            _ => None,
        }
    }

    fn type_parameter(&self, name: &str, scope: Scope) -> Option<Type> {
        let name = NameHash::of(name);
        for around in self.program.scopes_outwards(scope.symbol) {
            if let Some(position) = self.program.generics(around).position(|generic| generic == name) {
                let given = if around == scope.symbol { scope.args.get(position) } else { None };
                return Some(given.cloned().unwrap_or(Type::Unknown));
            }
        }
        None
    }

    fn look_up(&mut self, path: &str, arg_count: usize, from: GlobalSymbol) -> Value {
        let is_counted = self.rules.counts_type_arguments && arg_count > 0;
        let path = if is_counted { format!("{path}`{arg_count}") } else { path.to_owned() };
        let mut found = None;
        for text in path.split(['.', ':', '\\']).filter(|part| !part.is_empty()) {
            let name = SpelledName { text, hash: NameHash::of(text) };
            found = Some(match found {
                None => self.evaluator.free_name(from, name, Space::TYPE),
                Some(base) => {
                    let base = self.evaluator.contents(base);
                    self.evaluator.member(&base, name, Space::TYPE)
                }
            });
        }
        found.unwrap_or(Value::Unknown)
    }

    /// The type that a class or an alias of the repository stands for.
    pub fn type_declared_by(&mut self, symbol: GlobalSymbol, args: &[Type]) -> Type {
        let declaration = self.program.declaration(symbol);
        if declaration.kind.is_class_like() {
            return if self.acts_as_other_types(symbol) { Type::Unknown } else { Type::Class(symbol) };
        }
        // An associated type is only a default for those that implement the trait.
        let is_associated = self.program.kind(self.program.parent(symbol)) == Kind::Interface;
        let Some(annotations) = self.annotations(symbol) else { return Type::Unknown };
        // What a delegate writes as its type is only its result.
        let is_function = matches!(self.program.facts(symbol.file).expr(declaration.value), Expr::Function { .. });
        let is_delegate = is_function && !annotations.holds.contains(['(', '[']);
        if declaration.kind != Kind::Type || is_associated || is_delegate {
            return Type::Unknown;
        }
        self.trail.push(symbol);
        match self.parse(&annotations.holds, Scope { symbol, args }) {
            aliased if declaration.form != Form::Nominal => aliased,
            Type::Defined(_, underlying) => Type::Defined(symbol, underlying),
            // A type that is made like an interface is one too.
            Type::Unknown | Type::Class(_) | Type::Builtin { sort: Sort::Other, .. } => Type::Unknown,
            underlying => Type::Defined(symbol, Rc::new(underlying)),
        }
    }

    fn builtin_type(&mut self, name: &str, args: &[&str], scope: Scope) -> Option<Type> {
        let (meaning, name) = self.rules.meaning(name)?;
        Some(match (meaning, args) {
            (TypeName::Of(sort), _) => Type::builtin(sort, name, self.parse_all(args, scope)),
            (TypeName::Void, _) => Type::Void,
            (TypeName::Null, _) => Type::Null,
            (TypeName::Nullable, [inner]) => self.parse(inner, scope).or_null(),
            (TypeName::Union, _) => Type::union(&self.parse_all(args, scope)),
            (TypeName::Literals, _) => {
                Type::union(&args.iter().map(|arg| string_literal(arg)).collect::<Option<Vec<_>>>()?)
            }
            (TypeName::Same, [inner, ..]) => self.parse(inner, scope),
            (TypeName::Tuple, [_, _, ..]) if !args.iter().any(|arg| arg.starts_with(['.', '*'])) => {
                Type::Tuple(self.parse_all(args, scope).into())
            }
            (TypeName::Callable, [params, result]) if params.starts_with('[') => {
                let params = self.parse_all(&split(in_brackets(params)?.0, ','), scope);
                let required = params.len();
                Type::function(params, required, self.parse(result, scope))
            }
            _ => return None,
        })
    }
}

/// The type of `{ total: number }`, if that has a member that no string, list or promise has.
fn record(inside: &str) -> Option<Type> {
    let first = inside.trim_start_matches("readonly ").split([':', '?']).next()?;
    let is_own_member =
        !first.is_empty() && first.chars().all(char::is_alphanumeric) && !matches!(first, "length" | "then");
    if is_own_member { Some(Type::builtin(Sort::Record, "", Vec::new())) } else { None }
}

fn string_literal(text: &str) -> Option<Type> {
    let inside = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    if inside.contains(['"', '\'', '\\']) {
        None
    } else {
        Some(Type::Literal(Sort::Text, format!("\"{inside}\"").into()))
    }
}

/// The type in `count int`.
fn after_leading_name(entry: &str) -> Option<&str> {
    let (name, rest) = entry.split_once(' ')?;
    let is_name = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_name && !matches!(name, "chan" | "func" | "struct" | "interface") { Some(rest) } else { None }
}

/// Each character of `text` with its offset, and with how many brackets are open after it.
fn with_depths(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let mut depth = 0;
    text.char_indices().map(move |(offset, letter)| {
        match letter {
            '<' if text[offset..].starts_with("<-") => {}
            '>' if text[..offset].ends_with(['=', '-']) => {}
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
        (offset, letter, depth)
    })
}

/// The parts of `text` between the separators that are in no brackets, without those that are empty.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (offset, letter, depth) in with_depths(text) {
        if letter == separator && depth == 0 {
            parts.push(text[start..offset].trim());
            start = offset + 1;
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// What is inside the bracket that `text` starts with, and what follows its partner.
fn in_brackets(text: &str) -> Option<(&str, &str)> {
    let (end, _, _) = with_depths(text).find(|&(_, _, depth)| depth == 0)?;
    Some((text.get(1..end)?.trim(), text[end + 1..].trim()))
}
