//! Makes two indexes comparable. Versions of sdl differ in what they take for a symbol and in what a hash covers, so
//! an index by another version is made again from its files.
//!
//! Invariant: where that cannot be done, a caveat says what was not compared.

use crate::base::error::Result;
use crate::build::reread::{Reread, reread};
use crate::features::scip;
use crate::store::index::Index;
use crate::store::manifest::GENERATOR;

/// An index that was asked for, and the one that stands in for it, if any does.
pub struct Side<'i> {
    pub asked: &'i Index,
    stand_in: Option<Reread>,
}

pub struct Sides<'i> {
    pub base: Side<'i>,
    pub head: Side<'i>,
}

impl Side<'_> {
    /// The index whose symbols and edges are compared.
    pub fn index(&self) -> &Index {
        self.stand_in.as_ref().map_or(self.asked, |stand_in| &stand_in.index)
    }

    fn is_current(&self) -> bool {
        self.index().manifest.generator == GENERATOR
    }

    fn make_current(&mut self, other: &Index) -> Result<()> {
        if !self.is_current() {
            self.stand_in = reread(self.asked, other)?;
        }
        Ok(())
    }
}

impl<'i> Sides<'i> {
    pub fn new(base: &'i Index, head: &'i Index) -> Result<Self> {
        let mut sides = Self { base: Side { asked: base, stand_in: None }, head: Side { asked: head, stand_in: None } };
        if base.at.index == head.at.index {
            return Ok(sides);
        }
        sides.base.make_current(head)?;
        sides.head.make_current(sides.base.index())?;
        // Two indexes by the same earlier version compare better with each other than with a stand-in for one.
        if !sides.are_alike() && base.manifest.generator == head.manifest.generator {
            sides.base.stand_in = None;
            sides.head.stand_in = None;
        }
        Ok(sides)
    }

    /// Whether the same code has the same symbols and hashes on both sides.
    pub fn are_alike(&self) -> bool {
        self.base.index().manifest.generator == self.head.index().manifest.generator
    }

    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        for (name, side) in [("base", &self.base), ("head", &self.head)] {
            let generator = &side.asked.manifest.generator;
            if !self.are_alike() && !side.is_current() {
                caveats.push(format!(
                    "the {name} is from {generator} and has no sources, and git lacks its files, so fields, variants, \
                     top-level code and some bodies could not be compared; build it again with this version of sdl"
                ));
            }
            if side.stand_in.is_some() && side.asked.at.layers.contains_key(scip::LAYER) {
                caveats.push(format!("the {name} is from {generator}, and was read again without its SCIP edges"));
            }
        }
        caveats
    }
}
