//! Says which changes break the users of PHP code.
//!
//! Invariant: a class is compared by its last name, so that to import a name in place of writing it in full changes
//! nothing.

use super::excuses::EXCUSES;
use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::classes::{Classes, Description, Setter};
use crate::semantics::lang::compat::header::{self, Header};
use crate::semantics::lang::compat::type_system::TypeSystem;
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Breaks, Changed, Codebase, Compatibility, Declared};
use crate::semantics::lang::usage::Usage;
use crate::semantics::lang::{Address, Api, ExtraArguments, SurfaceRules};

pub static API: Api = Api {
    compatibility: Compatibility { changed, added: |added, breaks| CLASSES.added(added, breaks) },
    // Autoloading ties a namespace to a folder.
    address: Address::Folder,
    arguments_can_be_named: true,
    extra_arguments: ExtraArguments::Ignored,
    surface: SurfaceRules { internal_tag: Some("@internal"), ..SurfaceRules::of(Ecosystem::Composer) },
    usage: Usage { excuses: EXCUSES, ..Usage::OF_CLASSES },
    ..Api::DEFAULT
};

static CLASSES: Classes = Classes {
    describe,
    types: &TYPES,
    constructor_name: Some("__construct"),
    subclasses_call_constructors: false,
    overrides_keep_visibility: true,
    library_obligations: &[
        ("ArrayAccess", "offsetGet"),
        ("Countable", "count"),
        ("Iterator", "current"),
        ("IteratorAggregate", "getIterator"),
        ("JsonSerializable", "jsonSerialize"),
        ("Stringable", "__toString"),
    ],
    ..Classes::DEFAULT
};

static TYPES: TypeSystem = TypeSystem {
    top: &["mixed", "object"],
    bottom: &["never"],
    no_result: &["void"],
    synonyms: &[("iterable", "array | Traversable")],
    library: &[
        ("null | bool | int | float | string | array | callable", ""),
        ("true | false", "bool"),
        ("Closure", "callable"),
        ("Traversable | Countable | Stringable | Throwable | DateTimeInterface | stdClass", ""),
        ("Iterator | IteratorAggregate", "Traversable"),
        ("Generator | ArrayIterator", "Iterator"),
        ("DateTime | DateTimeImmutable", "DateTimeInterface"),
        ("Exception | Error", "Throwable"),
        ("RuntimeException | LogicException", "Exception"),
        ("InvalidArgumentException | BadMethodCallException | DomainException", "LogicException"),
        ("UnexpectedValueException | OutOfBoundsException", "RuntimeException"),
    ],
    conversions: &[("int", "float")],
    closed: "null bool true false int float string array",
    doubt_breaks: false,
    ..TypeSystem::EXACT
};

fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let mut found = Breaks::default();
    CLASSES.changed(change, &mut found)?;
    let Changed { old, new, .. } = change;
    // An override must repeat a result type, and may not require what its base does not. `__toString` has its type anyway.
    let gains_result = old.returns.is_none() && new.returns.is_some() && old.name != "__toString";
    let mut params = old.params.iter().zip(&new.params);
    let gains_default = params.any(|(before, after)| before.default.is_none() && after.default.is_some());
    let may_break_overrides = old.kind == Kind::Method && (gains_result || gains_default);
    if found.0.is_empty() && may_break_overrides && CLASSES.could_be_overridden(change)? {
        found.add(ApiRule::OverrideBroken, "overrides have the old signature");
    }
    breaks.0.extend(found.0);
    Ok(())
}

fn describe(declared: &Declared, codebase: &dyn Codebase) -> Result<Description> {
    let signature = without_namespaces(&declared.signature);
    let header = Header::parse(&signature, &declared.name);
    let mut description = Description::of(declared);
    // A promoted property is judged as the constructor's parameter.
    description.declared.required = false;
    if declared.kind.is_class_like() {
        describe_type(&header, &mut description);
        description.is_final |= is_documented_as_final(declared, codebase)?;
        return Ok(description);
    }
    let owner = codebase.owner(declared)?;
    if declared.kind.is_callable() {
        describe_function(&header, owner.as_ref(), &mut description);
        description.is_final |= is_documented_as_final(declared, codebase)?;
    } else {
        describe_value(&header, owner.as_ref(), &mut description);
    }
    description.respell(|written| {
        let written = without_namespaces(written);
        let mut parts = header::parts(&written);
        if let Some(owner) = &owner {
            parts.iter_mut().filter(|part| ["self", "static"].contains(part)).for_each(|part| *part = &owner.name);
        }
        header::join(&parts)
    });
    Ok(description)
}

/// Whether the comment above a declaration has the tag `@final`, by which libraries disown subclasses.
fn is_documented_as_final(declared: &Declared, codebase: &dyn Codebase) -> Result<bool> {
    let path = declared.id.path();
    let Some(source) = codebase.source(path)? else { return Ok(false) };
    let line_start = codebase.line_starts(path)?.get(declared.start.0.saturating_sub(1) as usize).copied();
    let above = source.get(..line_start.unwrap_or(0)).unwrap_or_default();
    let mut comment = above.lines().rev().take_while(|line| line.trim_start().starts_with(['*', '/']));
    Ok(comment.any(|line| line.split_whitespace().any(|word| word == "@final")))
}

/// `Cart|int` for `\Shop\Cart|int`.
fn without_namespaces(code: &str) -> String {
    let mut text = String::new();
    for letter in code.chars() {
        if letter == '\\' {
            text.truncate(text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len());
        } else {
            text.push(letter);
        }
    }
    text
}

fn describe_type(header: &Header, description: &mut Description) {
    if header.has("trait") {
        description.sort = "a trait";
    }
    description.is_final = header.has_any(&["final", "enum"]);
    description.is_abstract |= header.has_any(&["abstract", "trait"]);
    // A class that declares no constructor has that of its base.
    description.has_default_constructor = header.has("class") && !header.has_after("extends");
    let names = header.after_name.iter().filter(|part| ![",", ":", "extends", "implements"].contains(part));
    description.bases = names.map(|name| Type::named(name, Vec::new())).collect();
}

fn describe_function(header: &Header, owner: Option<&Declared>, description: &mut Description) {
    description.is_abstract = header.has("abstract") || owner.is_some_and(|owner| owner.kind == Kind::Interface);
    // A constructor need not fit that of its base.
    let is_free_to_differ = description.declared.kind == Kind::Constructor && !description.is_abstract;
    description.is_final = is_free_to_differ || header.has_any(&["final", "private"]);
    description.offers.extend(header.among(&["static"]));
    for entry in header.parameters() {
        let is_by_reference = header::up_to(&entry, &["$", "."]).last() == Some(&"&");
        description.passing.push(if is_by_reference { "&" } else { "" });
    }
    for param in &mut description.declared.params {
        let written = param.annotation.get_or_insert_with(|| "mixed".to_owned());
        if param.default.as_ref().is_some_and(|default| default.eq_ignore_ascii_case("null")) {
            written.push_str("|null");
        }
    }
}

fn describe_value(header: &Header, owner: Option<&Declared>, description: &mut Description) {
    let is_constant = matches!(description.declared.kind, Kind::Constant | Kind::Variant);
    let is_readonly = header.has("readonly") || owner.is_some_and(|owner| Header::of(owner).has("readonly"));
    let restriction = header.before_name.windows(2).find(|words| words[1] == "(set)").map(|words| words[0]);
    description.setter = Some(match restriction {
        _ if is_constant || is_readonly => Setter::Nobody,
        Some("private") => Setter::Nobody,
        Some("protected") => Setter::Subclasses,
        _ => Setter::Everyone,
    });
    if header.has("static") {
        description.fix("static");
    }
}
