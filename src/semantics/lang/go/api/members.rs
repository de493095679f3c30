//! Lists what a type offers: its fields and methods with those of the types that it embeds, and whether `==` works.
//!
//! Invariant: of two members with one name, the one that is embedded less deeply counts.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::program::Program;
use super::types::{Head, Package, Type};
use crate::semantics::lang::compat::packages::Place;

/// How many types are looked into for one answer.
const MAX_TYPES: usize = 200;

/// Interfaces of the standard library that others often embed, and the names of their methods.
#[rustfmt::skip]
const STANDARD_INTERFACES: [(&str, &str); 11] = [
    ("error", "Error"), ("fmt.Stringer", "String"), ("io.Reader", "Read"), ("io.Writer", "Write"), ("io.Closer", "Close"),
    ("io.Seeker", "Seek"), ("io.ReadWriter", "Read Write"), ("io.ReadCloser", "Read Close"),
    ("io.WriteCloser", "Write Close"), ("io.ReadWriteCloser", "Read Write Close"), ("sync.Locker", "Lock Unlock"),
];

pub struct Selector {
    /// Where it is written, unless that is outside the module.
    pub place: Option<Place>,
    pub holds: Type,
    pub is_method: bool,
    /// Whether only a pointer to the type has it in its method set.
    pub needs_pointer: bool,
    pub is_promoted: bool,
}

#[derive(Default)]
pub struct Members {
    pub by_name: BTreeMap<String, Selector>,
    /// The embedded types whose members are not known.
    pub opaque: BTreeSet<String>,
    /// The unions of a constraint. A type must be in each.
    pub unions: Vec<Vec<Type>>,
    pub needs_comparable: bool,
    /// Whether a part of a package that did not parse may declare further methods.
    pub may_lack_methods: bool,
}

/// A type whose members are still to be listed.
struct Embedded {
    written: Type,
    is_promoted: bool,
    is_behind_pointer: bool,
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl Program<'_> {
    pub fn members(&self, owner: &Type) -> Members {
        let mut members = Members::default();
        let mut pending =
            VecDeque::from([Embedded { written: owner.clone(), is_promoted: false, is_behind_pointer: false }]);
        for _ in 0..MAX_TYPES {
            let Some(next) = pending.pop_front() else { return members };
            self.add_methods(&next, &mut members);
            self.add_parts(&next, &mut members, &mut pending);
        }
        members.opaque.insert(Type::UNKNOWN.to_string());
        members
    }

    fn add_methods(&self, owner: &Embedded, members: &mut Members) {
        let named = self.unaliased(&owner.written);
        let Head::Named(Package::Folder(folder), name) = &named.head else { return };
        let package = self.package(folder);
        members.may_lack_methods |= package.is_partial;
        for method in package.methods.get(name).into_iter().flatten() {
            members.by_name.entry(method.place.name.clone()).or_insert_with(|| Selector {
                place: Some(method.place.clone()),
                holds: method.holds.with_arguments(&named.parts),
                is_method: true,
                needs_pointer: !owner.is_behind_pointer && method.receiver.as_ref().is_some_and(|on| on.is_pointer),
                is_promoted: owner.is_promoted,
            });
        }
    }

    fn add_parts(&self, owner: &Embedded, members: &mut Members, pending: &mut VecDeque<Embedded>) {
        let underlying = self.underlying(&owner.written);
        if !matches!(underlying.head, Head::Struct | Head::Interface) {
            return add_leaf(underlying, &owner.written, members);
        }
        for part in &underlying.parts {
            let (Head::Member(member), Some(holds)) = (&part.head, part.parts.first()) else {
                pending.push_back(Embedded { written: part.clone(), is_promoted: true, is_behind_pointer: false });
                continue;
            };
            members.by_name.entry(member.place.name.clone()).or_insert_with(|| Selector {
                place: Some(member.place.clone()),
                holds: holds.clone(),
                is_method: matches!(underlying.head, Head::Interface),
                needs_pointer: false,
                is_promoted: owner.is_promoted,
            });
            if member.is_embedded {
                let is_behind_pointer = owner.is_behind_pointer || holds.after("*").is_some();
                let written = holds.after("*").unwrap_or(holds).clone();
                pending.push_back(Embedded { written, is_promoted: true, is_behind_pointer });
            }
        }
    }

    /// Whether values of a type can be compared with `==`, if that is known.
    pub fn is_comparable(&self, written: &Type) -> Option<bool> {
        let mut answer = Some(true);
        let mut pending = vec![written.clone()];
        for _ in 0..MAX_TYPES {
            let Some(next) = pending.pop() else { return answer };
            let underlying = self.underlying(&next);
            match &underlying.head {
                Head::Prefixed("[]") | Head::Map | Head::Function => return Some(false),
                Head::Struct => pending.extend(underlying.parts.into_iter().flat_map(|field| field.parts)),
                Head::Array(_) => pending.extend(underlying.parts),
                Head::Named(Package::Outside(path), _) if matches!(path.as_str(), "time" | "context" | "io") => {}
                Head::Named(Package::Outside(_) | Package::Folder(_), _) | Head::Unknown => answer = None,
                _ => {}
            }
        }
        None
    }
}

/// Adds what is neither a struct nor an interface of the module.
fn add_leaf(underlying: Type, written: &Type, members: &mut Members) {
    let name = underlying.to_string();
    if let Some((_, methods)) = STANDARD_INTERFACES.iter().find(|(interface, _)| *interface == name) {
        for method in methods.split(' ') {
            let selector = Selector {
                place: None,
                holds: Type::UNKNOWN,
                is_method: true,
                needs_pointer: false,
                is_promoted: true,
            };
            members.by_name.entry(method.to_owned()).or_insert(selector);
        }
        return;
    }
    match underlying.head {
        Head::Named(Package::Universe, _) if name == "comparable" => members.needs_comparable = true,
        Head::Named(Package::Outside(_) | Package::Folder(_), _) | Head::Unknown => {
            members.opaque.insert(name);
        }
        Head::Union => members.unions.push(underlying.parts),
        _ => members.unions.push(vec![written.clone()]),
    }
}
