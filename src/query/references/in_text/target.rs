//! Decides which occurrences of a name may be uses of one symbol.
//!
//! Invariant: where the linker has decided what a name means, its decision stands, unless the symbol is of a kind that
//! the linker cannot see the whole of.

use super::{Sighting, Sign, markup};
use crate::base::casing::lower_first;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{Kind, Visibility};
use crate::base::paths;
use crate::base::text::{last_word, whole_words};
use crate::query::references::by_name::{can_follow_a_value, used_name};
use crate::semantics::extract::occurrences::{Occurrence, Prototype, Shape};
use crate::semantics::facts::Form;
use crate::semantics::frameworks::Declared;
use crate::semantics::lang::{self, Schema};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{CardRow, NameRow, SourceRow, SymbolRow};

/// The symbol whose uses are looked for, with what its own file says of it.
pub struct Target<'s> {
    pub(super) symbol: &'s SymbolRow,
    /// Whether it is a method that is read like a field.
    pub is_property: bool,
    extends_outside_type: bool,
    pub(super) schema: Option<Schema>,
    /// Whether its file puts it in an object under its own name, as `{ total }` does.
    is_put_in_object: bool,
    derived_names: Vec<String>,
    /// The name by which templates read a getter, such as `total` for `getTotal`.
    pub(super) property: Option<String>,
    /// The line that has its name. Its first line may be a decorator's.
    pub line: u32,
    parameters: usize,
    is_private: bool,
    /// Whether another symbol has the same name in a type of the same name, or like this one in none.
    has_twin: bool,
}

impl<'s> Target<'s> {
    /// It is `None` if the index has no text of the symbol's file.
    pub fn of(index: &Index, symbol: &'s SymbolRow) -> Result<Option<Self>> {
        let Some(source) = index.row::<SourceRow>(&symbol.path)? else { return Ok(None) };
        let lines = source.text.lines().take(symbol.end_line as usize);
        let lines: Vec<&str> = lines.skip(symbol.start_line.saturating_sub(1) as usize).collect();
        let owner = last_word(symbol.owner_name());
        let declared = Declared {
            path: &symbol.path,
            name: &symbol.name,
            owner,
            kind: symbol.kind,
            code: &lines.join("\n"),
            file: &source.text,
        };
        let is_decorator = |line: &str| line.trim_start().starts_with(['@', '#', '[']) && !line.ends_with([';', '{']);
        let declares = |line: &&str| whole_words(line, &symbol.name).next().is_some() && !is_decorator(line);
        let line_of_name = lines.iter().position(declares).unwrap_or(0);
        let card = index.row::<CardRow>(&symbol.id)?;
        let namesakes = index.rows::<NameRow>(Keys::Exact(&symbol.name.to_lowercase()))?;
        let is_twin = |other: &NameRow| {
            let other_owner = other.id.qualified().strip_suffix(&symbol.name).map(|rest| rest.trim_end_matches('.'));
            other.id != symbol.id
                && other_owner.is_some_and(|other_owner| last_word(other_owner) == owner)
                && lang::may_use(other.id.path(), &symbol.path)
        };
        Ok(Some(Self {
            symbol,
            is_property: is_property(symbol, &source.text),
            extends_outside_type: lang::extends_outside_type(&declared),
            schema: lang::schema_of(&symbol.path),
            is_put_in_object: is_put_in_object(symbol, &source.text),
            derived_names: lang::derived_names(&declared),
            property: property_of_getter(symbol, card.as_ref()),
            line: symbol.start_line + line_of_name as u32,
            parameters: card.as_ref().map_or(0, |card| card.params.len()),
            is_private: card.is_some_and(|card| card.visibility == Visibility::Private),
            has_twin: namesakes.iter().any(is_twin),
        }))
    }

    /// The names that its uses are written with.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let own = used_name(self.symbol);
        let derived = self.derived_names.iter().map(String::as_str);
        std::iter::once(own).chain(derived.filter(move |name| *name != own))
    }

    /// Whether the file at `path` is of a language that can use the symbol.
    pub(super) fn may_be_used_in(&self, path: &str, text: &str) -> bool {
        let home = self.symbol.path.as_str();
        match lang::of_path(path).or_else(|| lang::of_script(text)) {
            _ if markup::takes(path) && (self.schema.is_some() || lang::may_use(path, home)) => true,
            _ if lang::may_use_in_browser(path, home) => true,
            Some(language) => self.schema.is_some() || lang::may_call(language.name, home),
            None => false,
        }
    }

    pub(super) fn is_derived(&self, name: &str) -> bool {
        self.derived_names.iter().any(|derived| derived == name)
    }

    /// The use that an occurrence of `name` in the file at `path` may be.
    pub(super) fn sighting(&self, path: &FilePath, name: &str, occurrence: &Occurrence) -> Option<Sighting> {
        let place = (path.clone(), occurrence.line);
        if let Shape::Prototype(prototype) = &occurrence.shape {
            let is_sure = self.is_surely_declared_by(prototype, path)?;
            return Some(Sighting { place, sign: Sign::Declaration, is_sure });
        }
        let is_own_line =
            *path == self.symbol.path && (self.symbol.start_line..=self.symbol.end_line).contains(&place.1);
        let sign = match occurrence.shape {
            Shape::InQuery | Shape::Quoted { .. } | Shape::Data | Shape::StartOfPath
                if self.schema == Some(Schema::Tables) =>
            {
                Sign::String
            }
            _ if self.schema == Some(Schema::Tables) && !lang::may_use(path, &self.symbol.path) => return None,
            _ if !self.is_derived(name) => self.sign_of(path, occurrence)?,
            Shape::DocTag => Sign::Declaration,
            Shape::InImport { .. } if self.schema.is_none() => return None,
            _ if is_own_line => return None,
            // The linker never looked for the symbol under this name, so whatever it decided counts for nothing.
            _ => Sign::DerivedName,
        };
        Some(Sighting { place, sign, is_sure: false })
    }

    fn sign_of(&self, path: &str, occurrence: &Occurrence) -> Option<Sign> {
        let symbol = self.symbol;
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Field | Kind::Variant);
        let holds_data = symbol.kind.is_field_or_variant() || self.is_property;
        let is_open = !occurrence.is_linked || self.extends_outside_type;
        let language = lang::of_path(path);
        let (sign, may_be_use) = match &occurrence.shape {
            Shape::Member { receiver, .. } if !can_follow_a_value(symbol) => (
                Sign::Text,
                self.is_put_in_object || (symbol.kind != Kind::Constructor && self.may_be_its_module(receiver)),
            ),
            Shape::Member { root, .. } => {
                // In a lambda that is given to a dependency, `this` can be of any type.
                let is_any_receiver = root == "this" && language.is_some_and(|it| it.api.has_extension_functions);
                (Sign::Text, is_open || is_any_receiver || self.may_be_generated_from_owner(root))
            }
            Shape::InImport { qualifier } => {
                (Sign::Text, is_open && symbol.kind.is_class_like() && self.is_qualified_by(qualifier))
            }
            Shape::Data => (Sign::String, holds_data),
            Shape::InQuery | Shape::StartOfPath => (Sign::String, holds_data || symbol.kind.is_class_like()),
            Shape::Bare => (Sign::Text, is_open && !is_member),
            Shape::InMacro => (Sign::Text, is_open),
            Shape::Key => (Sign::Key, holds_data || (is_member && language.is_some_and(|it| it.rules.is_dynamic))),
            Shape::Quoted { is_in_decorator } => {
                let looks_up_code = *is_in_decorator || language.is_none_or(|language| language.rules.is_dynamic);
                (Sign::String, holds_data || (looks_up_code && symbol.kind != Kind::Constructor))
            }
            Shape::InPath { qualifier } => {
                (Sign::String, self.is_qualified_by(qualifier) || (holds_data && language.is_some()))
            }
            Shape::DocTag => (Sign::Declaration, is_member),
            Shape::Prototype(_) | Shape::ClosingTag { .. } => return None,
        };
        if may_be_use { Some(sign) } else { None }
    }

    /// Generators name a type after the one that they make it from, as with `DaggerShop`, `Shop_` or `ShopProj`.
    fn may_be_generated_from_owner(&self, root: &str) -> bool {
        let owner = last_word(self.symbol.owner_name());
        !owner.is_empty() && root != owner && root.starts_with(char::is_uppercase) && root.contains(owner)
    }

    /// Whether a value of this name may be the symbol's module or the global scope, as one that is loaded at run time is.
    fn may_be_its_module(&self, receiver: &str) -> bool {
        let is_dynamic = lang::of_path(&self.symbol.path).is_some_and(|language| language.rules.is_dynamic);
        let is_module =
            matches!(receiver, "mod" | "window" | "globalThis") || receiver.to_lowercase().ends_with("module");
        is_dynamic && is_module
    }

    /// Whether a path to the symbol can have `qualifier` just before its name.
    fn is_qualified_by(&self, qualifier: &str) -> bool {
        let SymbolRow { path, kind, .. } = self.symbol;
        let owner = last_word(self.symbol.owner_name());
        let module = paths::without_extension(paths::file_name(path));
        if !owner.is_empty() && *kind != Kind::Constructor {
            // Rails and Stimulus write `cart#add` for a method in the file `cart_controller`.
            let controller = module.strip_suffix("controller").map(|name| name.trim_end_matches(['_', '-']));
            return qualifier.eq_ignore_ascii_case(owner) || controller.is_some_and(|name| name.ends_with(qualifier));
        }
        qualifier == module || qualifier.eq_ignore_ascii_case(paths::file_name(paths::parent(path)))
    }

    /// It is `None` if the prototype is of something else, and `false` if it may be.
    fn is_surely_declared_by(&self, prototype: &Prototype, path: &FilePath) -> Option<bool> {
        let symbol = self.symbol;
        let fits_kind = match prototype.parameters {
            Some(_) => matches!(symbol.kind, Kind::Function | Kind::Method | Kind::Constructor),
            None => matches!(symbol.kind, Kind::Variable | Kind::Constant),
        };
        let is_method = matches!(symbol.kind, Kind::Method | Kind::Constructor);
        let class = if is_method { last_word(symbol.owner_name()) } else { "" };
        if !fits_kind || prototype.class != class {
            return None;
        }
        let fits_count = prototype.parameters.is_none_or(|count| count == self.parameters);
        // Empty brackets in C say nothing of the parameters.
        if !fits_count && self.has_twin && (is_method || prototype.parameters != Some(0)) {
            return None;
        }
        let is_local = !is_method && (prototype.is_static || self.is_private);
        if is_local && *path != symbol.path {
            // One file may include the other.
            let are_both_local = prototype.is_static && self.is_private;
            return if are_both_local && !self.has_twin { Some(false) } else { None };
        }
        // Overloads have parameter types in their ids. Without any, a file defines a name once.
        let has_overloads = symbol.id.key().contains('(');
        Some(fits_count && (!self.has_twin || (is_local && !has_overloads)))
    }
}

fn property_of_getter(symbol: &SymbolRow, card: Option<&CardRow>) -> Option<String> {
    let rest = symbol.name.strip_prefix("get").or(symbol.name.strip_prefix("is"))?;
    let is_getter = symbol.kind == Kind::Method && card?.params.is_empty() && rest.starts_with(char::is_uppercase);
    if is_getter { Some(lower_first(rest)) } else { None }
}

fn is_property(symbol: &SymbolRow, text: &str) -> bool {
    if symbol.kind != Kind::Method {
        return false;
    }
    let Some(Ok(extraction)) = lang::of_path(&symbol.path).map(|language| language.extract(text)) else { return false };
    let facts = &extraction.facts;
    facts.symbols.iter().any(|other| other.form == Form::Property && facts.names.text(other.key) == symbol.id.key())
}

/// The linker follows `module.exports = { total }` by itself.
fn is_put_in_object(symbol: &SymbolRow, text: &str) -> bool {
    let Some(language) = lang::of_path(&symbol.path) else { return false };
    if can_follow_a_value(symbol) || !language.rules.is_dynamic || text.contains("module.exports = {") {
        return false;
    }
    let occurrences = language.occurrences(text, &symbol.name).unwrap_or_default();
    occurrences.iter().any(|occurrence| matches!(occurrence.shape, Shape::Key) && occurrence.is_linked)
}
