//! Reads what the header of a declaration says about types: its type parameters, its supertypes, and what an alias
//! stands for.
//!
//! Invariant: where a card is cut short, the source is read if there is one.

use super::type_parser::{self, position_outside_brackets};
use super::types::Type;
use super::{Codebase, Declared};
use crate::base::error::Result;
use crate::base::kinds::Kind;

/// What a card has at the end of a text that it cut short.
pub const CLIPPED: char = '…';

#[derive(Clone, Copy, PartialEq)]
pub enum Variance {
    Unsaid,
    Covariant,
    Contravariant,
}

/// `out T extends Item = Book`, where a colon may stand for `extends`.
#[derive(Clone)]
pub struct TypeParameter {
    pub name: String,
    pub variance: Variance,
    pub bound: Option<Type>,
    pub default: Option<Type>,
}

impl TypeParameter {
    pub fn all_of(declared: &Declared) -> Vec<Self> {
        declared.generics.iter().map(|written| Self::parse(written)).collect()
    }

    fn parse(written: &str) -> Self {
        let tokens = type_parser::tokens(written);
        let (head, default) = split_at(&tokens, &["="]);
        let (words, bound) = split_at(head, &["extends", ":"]);
        let variance = match words {
            ["in", "out", _, ..] => Variance::Unsaid,
            ["out", _, ..] => Variance::Covariant,
            ["in", _, ..] => Variance::Contravariant,
            _ => Variance::Unsaid,
        };
        Self {
            name: words.last().copied().unwrap_or_default().to_owned(),
            variance,
            bound: bound.map(type_parser::parse),
            default: default.map(type_parser::parse),
        }
    }
}

/// The tokens before and after the first of `separators` that is outside all brackets.
pub fn split_at<'t>(tokens: &'t [&'t str], separators: &[&str]) -> (&'t [&'t str], Option<&'t [&'t str]>) {
    let position = position_outside_brackets(tokens, separators);
    (&tokens[..position], tokens.get(position + 1..))
}

/// The types that a header lists after `extends`, `implements` or a colon, or as in `class Cart(Base):`.
pub fn supertypes(declared: &Declared) -> Vec<Type> {
    // PHP writes `\Shop\Cart` for `Shop.Cart`.
    let signature = declared.signature.replace(" \\", " ").replace('\\', ".");
    let tokens = type_parser::tokens(&signature);
    let (header, _) = split_at(&tokens, &["where", "permits"]);
    let list = match split_at(header, &["extends", "implements", ":"]) {
        (_, Some(list)) => list,
        // Brackets after the name of a record, or of a class with a constructor, hold parameters instead.
        (["class", ..], None) => split_at(header, &["("]).1.unwrap_or_default(),
        _ => &[],
    };
    let entries = type_parser::split(list, &[",", "extends", "implements"]).into_iter();
    let entries = entries.map(|entry| entry.strip_prefix(&["public"]).unwrap_or(entry));
    let types = entries.map(|entry| type_parser::parse(split_at(entry, &["(", "by"]).0));
    types.filter(|listed| !listed.simple_name().is_empty()).collect()
}

/// What stands after the `=` of an alias.
pub fn alias_target(alias: &Declared, codebase: &dyn Codebase) -> Result<Option<Type>> {
    if alias.kind != Kind::Type {
        return Ok(None);
    }
    let whole = if alias.signature.ends_with(CLIPPED) { source_of(alias, codebase)? } else { None };
    let tokens = type_parser::tokens(whole.as_deref().unwrap_or(&alias.signature));
    let (_, target) = split_at(&tokens, &["="]);
    Ok(target.map(|target| type_parser::parse(target.strip_suffix(&[";"]).unwrap_or(target))))
}

/// The text of a declaration, with its body.
pub fn source_of(declared: &Declared, codebase: &dyn Codebase) -> Result<Option<String>> {
    let Some(source) = codebase.source(declared.id.path())? else { return Ok(None) };
    let line_starts = codebase.line_starts(declared.id.path())?;
    let offset = |(line, column): (u32, u32)| {
        line_starts.get(line.saturating_sub(1) as usize).map_or(source.len(), |start| start + column as usize)
    };
    Ok(source.get(offset(declared.start)..offset(declared.end)).map(str::to_owned))
}
