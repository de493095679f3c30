//! Lists the frameworks of Ruby, and says what they need of its reader.
//!
//! Invariant: Bundler loads a gem for all files at once, so each of these is ambient and goes by the shape of the code.

mod factories;
pub(super) mod inflection;
mod rails;
mod rspec;
pub mod syntax;

use super::Frameworks;
use super::reading::Host;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, SymbolIndex, TOP_LEVEL};

pub use rails::presumed::or_presumed;
pub use rails::views::controller_of_view;

pub static ALL: Frameworks =
    Frameworks { all: &[&rails::RAILS, &factories::FACTORY_BOT, &rspec::RSPEC], chains: false };

/// What `self` is in some code of a class.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Instance,
    /// It is the class, as in the class's body.
    Class,
    /// It is the class, and a `def` makes a method of the class, as in `class << self`.
    Singleton,
}

/// What Ruby's reader offers beside that of any language. It asks `Hooks::directive` of every call, since any can
/// be a declaration.
pub trait Reader: Host {
    /// The value of `self` at this point.
    fn self_value(&mut self) -> ExprId;

    /// The innermost class or module, or the top level outside any.
    fn open_class(&self) -> SymbolIndex;

    /// The title of the outermost `describe` around this point.
    fn suite(&self) -> Option<&str>;

    /// Declares the attribute that the argument `name` of `call` spells, with a reader and a writer.
    fn add_attribute(&mut self, call: Node, name: Node, value: ExprId);

    /// Adds a parameter to the open method.
    fn add_parameter(&mut self, param: Node);

    /// Reads a block whose first parameter holds `passed`, and gives its value.
    fn read_block(&mut self, block: Node, passed: ExprId) -> ExprId;

    /// Reads code that runs on another side of the open class.
    fn read_on(&mut self, side: Side, code: Node) -> ExprId;

    /// Whether this point is directly in the body of a class or module.
    fn is_in_class_body(&mut self) -> bool {
        self.open_class() != TOP_LEVEL && self.out().namespace().is_some()
    }

    /// An instance of the open class, or of a subclass.
    fn own_instance(&mut self) -> ExprId {
        let class = self.open_class();
        self.out().receiver(class)
    }

    /// Reads the arguments and the block of a call as they are written.
    fn read_parts(&mut self, call: Node) {
        for part in call.field("arguments").into_iter().chain(call.field("block")) {
            self.value(part);
        }
    }
}
