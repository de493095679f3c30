//! What a declaration means to its users, in terms that are the same for every language with classes.
//!
//! Invariant: [`Description::of`] claims nothing that the card does not show, so a language that leaves a field as it
//! is gets no finding from it.

use crate::base::kinds::{Kind, Param, ParamKind};
use crate::semantics::lang::compat::Declared;
use crate::semantics::lang::compat::type_header::{self, CLIPPED};
use crate::semantics::lang::compat::types::Type;

#[derive(Clone)]
pub struct Description {
    /// The declaration as its users see it. Where the card says less, the language corrects the types, puts bounds that
    /// are written elsewhere into `generics`, and gives a variadic parameter the type of one argument. The parameters
    /// of a class are those of the constructor that its header declares.
    pub declared: Declared,
    /// What it is, such as `a struct`. No user of one sort can use another.
    pub sort: &'static str,
    /// It is false if the card is cut short, or if other declarations can add to this one.
    pub is_complete: bool,
    /// Whether code outside the repository is barred from extending the type, or from overriding the member.
    pub is_final: bool,
    /// Whether the type has no instances of its own, or the member must be implemented.
    pub is_abstract: bool,
    /// Whether the member says that it overrides another.
    pub is_override: bool,
    /// Whether users can match on the variants or subtypes of the type without a default.
    pub is_exhaustive: bool,
    /// Whether the class has a constructor without parameters for as long as it declares none.
    pub has_default_constructor: bool,
    /// Whether an instance of the class is made from an instance of the class around it.
    pub is_inner: bool,
    /// Whether callers must wait for the function, where `Api::async_keyword` does not show that.
    pub is_async: bool,
    pub setter: Option<Setter>,
    pub bases: Vec<Type>,
    /// The subtypes that the header lists as the only ones.
    pub permitted: Vec<String>,
    pub throws: Vec<Type>,
    /// For each parameter, the word that callers must match, such as `ref`, or nothing.
    pub passing: Vec<&'static str>,
    /// The qualities that users may rely on, each worded to follow "no longer".
    pub offers: Vec<&'static str>,
    /// The qualities that ask something of users, each worded to follow "now".
    pub demands: Vec<&'static str>,
}

/// Who outside the repository can assign to a variable, from the fewest to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Setter {
    Nobody,
    Subclasses,
    /// Code that makes an instance.
    Initializers,
    Everyone,
}

impl Description {
    pub fn of(declared: &Declared) -> Self {
        let is_type = declared.kind.is_class_like();
        Self {
            declared: declared.clone(),
            sort: sort_of(declared.kind),
            is_complete: declared.kind.is_variable() || !declared.signature.ends_with(CLIPPED),
            is_final: !is_type || declared.kind == Kind::Enum,
            is_abstract: declared.kind == Kind::Interface,
            is_override: false,
            is_exhaustive: false,
            has_default_constructor: false,
            is_inner: false,
            is_async: false,
            setter: None,
            bases: if is_type { type_header::supertypes(declared) } else { Vec::new() },
            permitted: Vec::new(),
            throws: Vec::new(),
            passing: Vec::new(),
            offers: Vec::new(),
            demands: Vec::new(),
        }
    }

    /// Notes a quality that can neither come nor go without breaking users.
    pub fn fix(&mut self, quality: &'static str) {
        self.offers.push(quality);
        self.demands.push(quality);
    }

    /// Rewrites the type of the result and those of the parameters.
    pub fn respell(&mut self, respell: impl Fn(&str) -> String) {
        let Declared { params, returns, .. } = &mut self.declared;
        for written in params.iter_mut().map(|param| &mut param.annotation).chain([returns]).flatten() {
            *written = respell(written);
        }
    }

    /// Makes what an extension is called on its first parameter.
    pub fn add_receiver(&mut self, name: &str, written: String) {
        let receiver =
            Param { name: name.to_owned(), annotation: Some(written), default: None, kind: ParamKind::Positional };
        self.declared.params.insert(0, receiver);
    }

    /// Adds a bound, as a `where` clause gives one, to the type parameter of that name.
    pub fn add_bound(&mut self, name: &str, bound: &str) {
        for generic in &mut self.declared.generics {
            let (head, joint) = match generic.split_once(':') {
                Some((head, _)) => (head, '&'),
                None => (generic.as_str(), ':'),
            };
            if head.split_whitespace().next_back() == Some(name) {
                *generic = format!("{generic} {joint} {bound}");
            }
        }
    }
}

fn sort_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Class => "a class",
        Kind::Interface => "an interface",
        Kind::Enum => "an enum",
        Kind::Type => "a type",
        _ if kind.is_variable() => "a value",
        _ => "a function",
    }
}
