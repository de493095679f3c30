//! Knows which of React's exports pass a project's own types along, such as `FC<Props>`, `memo` and `useState`.
//!
//! `library.stub` declares each under a name that no code imports. Under its own name, it would also be taken for
//! another package's export, such as Angular's `Component`.
//!
//! Invariant: a stub gives only types. The reference still goes to the name that the code imports.

use super::Reader;
use super::shapes::bare;
use crate::base::kinds::Kind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Reach, Space, special};
use crate::semantics::lang::starts_upper;

/// React, and the packages that export some of the same names with the same meaning.
const PACKAGES: [&str; 6] = ["react", "preact", "preact/compat", "preact/hooks", "mobx-react", "mobx-react-lite"];

/// What a default import or a namespace import is noted as.
const WHOLE_PACKAGE: &str = "*";

/// The declaration in the library that stands for one of React's exports.
fn stub_name(export: &str, has_type_arguments: bool) -> Option<&'static str> {
    let name = match export {
        "FC" | "VFC" | "FunctionComponent" | "FunctionalComponent" | "ComponentType" => "_FunctionComponent",
        "PropsWithChildren" | "PropsWithoutRef" | "PropsWithRef" => "_Same",
        "Component" | "PureComponent" => "_Component",
        "Dispatch" => "_Dispatch",
        "SetStateAction" => "_StateAction",
        "RefObject" | "MutableRefObject" => "_Ref",
        "Context" => "_Context",
        "memo" if has_type_arguments => "_memo",
        "forwardRef" if has_type_arguments => "_forwardRef",
        "memo" | "forwardRef" | "observer" | "useCallback" => "_same",
        "useMemo" => "_useMemo",
        "useState" => "_useState",
        "useRef" => "_useRef",
        "createContext" => "_createContext",
        "useContext" => "_useContext",
        _ => return None,
    };
    Some(name)
}

impl Reader<'_> {
    /// Notes the names that the `clause` of an import binds, if `specifier` is React.
    pub fn note_react_import(&mut self, specifier: &str, clause: Node) {
        if !PACKAGES.contains(&specifier) {
            return;
        }
        for name in clause.descendants().filter(|part| part.kind() == "identifier") {
            let export = name.parent().and_then(|entry| entry.field("name")).map_or(WHOLE_PACKAGE, Node::text);
            let is_renamed = name.following().any(|next| next.field_name() == "alias");
            if !is_renamed {
                self.react_names.insert(name.text().to_owned(), export.to_owned());
            }
        }
    }

    /// The export of React that `node` names, as both `memo` and `React.memo` do.
    pub fn react_export<'a>(&'a self, node: Node<'a>) -> Option<&'a str> {
        match node.kind() {
            "identifier" | "type_identifier" => self.react_names.get(node.text()).map(String::as_str),
            "member_expression" | "nested_type_identifier" => {
                let package = node.first().filter(|package| package.is_leaf())?.text();
                // React's types are global, so code can use `React.FC` without an import.
                let is_react =
                    package == "React" || self.react_names.get(package).is_some_and(|export| export == WHOLE_PACKAGE);
                if is_react { node.children().last().map(Node::text) } else { None }
            }
            _ => None,
        }
    }

    /// The library's declaration for `node`, if that names one of React's exports that it has.
    pub fn react_stub(&mut self, node: Node, has_type_arguments: bool) -> Option<ExprId> {
        let stub = stub_name(self.react_export(node)?, has_type_arguments)?;
        let name = self.out.name(stub);
        Some(self.out.add(Expr::Library(name)))
    }

    /// Notes that rendering the open constant renders `Row`, if its `value` is `memo(Row)` or the like.
    pub fn note_wrapped_component(&mut self, value: Node) {
        let Some(mut component) = self.unwrap_component(value) else { return };
        while let Some(inner) = self.unwrap_component(component) {
            component = inner;
        }
        if component.kind() == "identifier" {
            let wrapped = self.out.lookup(component.text(), Space::TERM);
            self.out.add_member(self.out.current(), special::CALL, Space::CALL, wrapped, Reach::Both);
        }
    }

    /// Whether `function` is the component that the open symbol names, by itself or inside `memo(…)` or the like.
    /// The props that it declares in place are then fields of that symbol.
    pub fn is_component(&mut self, function: Node) -> bool {
        let definition = self.out.definition();
        if !starts_upper(&definition.name) {
            return false;
        }
        let kind = definition.kind;
        let Some(parent) = function.parent() else { return false };
        match kind {
            Kind::Function => function.kind() == "function_declaration" || parent.kind() == "variable_declarator",
            Kind::Constant => parent.parent().and_then(|call| self.unwrap_component(call)) == Some(function),
            _ => false,
        }
    }

    /// Gives `Row` for `memo(Row)`.
    fn unwrap_component<'t>(&self, value: Node<'t>) -> Option<Node<'t>> {
        let call = bare(value);
        let wrapper = self.react_export(call.field("function")?)?;
        if !matches!(wrapper, "memo" | "forwardRef" | "observer") {
            return None;
        }
        call.field("arguments")?.first().map(bare)
    }
}
