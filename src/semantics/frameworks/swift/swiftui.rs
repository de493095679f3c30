//! Knows what SwiftUI's environment gives a property, and which methods Apple's frameworks call.

use crate::base::kinds::Kind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::frameworks::reading::{Hooks, Host};
use crate::semantics::frameworks::{Declared, Framework, is_among};

pub static SWIFTUI: Framework =
    Framework { hooks: Hooks { field, ..Hooks::NONE }, calls, ..Framework::new("swiftui", "SwiftUI", "") };

/// What its protocols require. An extension can declare these far from the line that names the protocol.
const REQUIREMENTS: &str = "body makeBody makeUIView updateUIView makeNSView updateNSView makeUIViewController \
    updateUIViewController makeCoordinator path sizeThatFits placeSubviews reduce";

/// `@Environment(Store.self)` holds a `Store`, and `@Environment(\.theme)` the `theme` of `EnvironmentValues`.
fn field(host: &mut dyn Host, declaration: Node) -> Option<ExprId> {
    let mut attributes = children(declaration.child("modifiers"));
    let key = attributes.find_map(|attribute| attribute.text().strip_prefix("@Environment(")?.strip_suffix(')'))?;
    let out = host.out();
    if let Some(names) = key.strip_prefix("\\.") {
        let values = out.lookup("EnvironmentValues", Space::TYPE);
        let values = out.instance(values);
        return Some(names.split('.').fold(values, |base, name| out.member(base, name, Space::VALUE)));
    }
    let mut names = key.strip_suffix(".self")?.split('.');
    let outermost = out.lookup(names.next()?, Space::TYPE);
    let class = names.fold(outermost, |base, name| out.member(base, name, Space::TYPE));
    Some(out.instance(class))
}

fn calls(symbol: &Declared) -> bool {
    symbol.kind == Kind::Method && is_among(REQUIREMENTS, symbol.name)
}
