//! Works out which of the traits that the compiler gives by itself, such as `Send`, a type has from its fields.
//!
//! Invariant: a type has a trait, lacks it, or neither is known. A type from a dependency is not known, and a generic
//! parameter has them all.

use rustc_hash::FxHashMap;

use super::model::{Form, Head, Item, ItemId, Library, Type};

/// A set of traits, with a bit for each of [`NAMES`].
type Set = u8;
const NAMES: [&str; 6] = ["Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe", "Sized"];
const SEND: Set = 1;
const SYNC: Set = 2;
const UNPIN: Set = 4;
const UNWIND: Set = 8;
const REF_UNWIND: Set = 16;
const SIZED: Set = 32;
const ALL: Set = 63;

/// How many types inside each other are followed.
const MAX_DEPTH: usize = 64;

/// The standard types that have just the traits that their arguments have.
const TRANSPARENT: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String PathBuf \
    OsString CString Duration Instant SystemTime Option Result Vec VecDeque HashMap HashSet Range RangeInclusive \
    Wrapping Reverse IpAddr SocketAddr File";

#[derive(Clone, Copy)]
struct Known {
    has: Set,
    lacks: Set,
}

impl Known {
    const EVERYTHING: Self = Self { has: ALL, lacks: 0 };
    const NOTHING: Self = Self { has: 0, lacks: 0 };

    fn and(self, other: Self) -> Self {
        Self { has: self.has & other.has, lacks: self.lacks | other.lacks }
    }

    fn with(self, traits: Set) -> Self {
        Self { has: self.has | traits, lacks: self.lacks & !traits }
    }

    fn without(self, traits: Set) -> Self {
        Self { has: self.has & !traits, lacks: self.lacks | traits }
    }

    fn unsure_of(self, traits: Set) -> Self {
        Self { has: self.has & !traits, lacks: self.lacks & !traits }
    }

    /// Makes it have `traits` exactly if it had all of `needed`.
    fn deriving(self, traits: Set, needed: Set) -> Self {
        if self.has & needed == needed {
            self.with(traits)
        } else if self.lacks & needed != 0 {
            self.without(traits)
        } else {
            self.unsure_of(traits)
        }
    }
}

pub struct AutoTraits<'a> {
    library: &'a Library,
    known: FxHashMap<ItemId, Known>,
    /// The traits that some macro of the crate may implement.
    in_macros: Set,
    depth: usize,
}

fn bit(name: &str) -> Set {
    NAMES.iter().position(|known| *known == name).map_or(0, |position| 1 << position)
}

impl<'a> AutoTraits<'a> {
    pub fn new(library: &'a Library) -> Self {
        let words = library.items.iter().flat_map(|item| &item.words);
        let in_macros = if library.is_partial { ALL } else { words.fold(0, |set, word| set | bit(word)) };
        Self { library, known: FxHashMap::default(), in_macros: in_macros & !SIZED, depth: 0 }
    }

    /// The traits that a type surely had, and that its successor surely lacks.
    pub fn lost(&mut self, old: ItemId, at_head: &mut AutoTraits, new: ItemId) -> Vec<&'static str> {
        let lost = self.of_item(old).has & at_head.of_item(new).lacks & !at_head.in_macros;
        NAMES.into_iter().filter(|name| lost & bit(name) != 0).collect()
    }

    fn of_item(&mut self, id: ItemId) -> Known {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        let library = self.library;
        let item = &library.items[id];
        if self.depth > MAX_DEPTH || !item.is_data_type() || library.twins(id).len() > 1 {
            return Known::NOTHING;
        }
        // A type that holds itself has a trait unless another of its parts lacks it.
        self.known.insert(id, Known::EVERYTHING);
        self.depth += 1;
        let mut known = self.of_fields(item);
        self.depth -= 1;
        for block in library.impls(id) {
            let traits = bit(block.implemented.as_ref().map_or("", Type::standard_name));
            known = if block.is("!") { known.without(traits) } else { known.with(traits) };
        }
        self.known.insert(id, known);
        known
    }

    fn of_fields(&mut self, owner: &Item) -> Known {
        let mut known = Known::EVERYTHING;
        for member in &owner.members {
            let part = match &member.holds {
                Some(written) if member.form == Form::Field => self.of_type(written),
                _ => self.of_fields(member),
            };
            known = known.and(part);
        }
        known
    }

    fn of_type(&mut self, written: &Type) -> Known {
        let inner = written.args.iter().fold(Known::EVERYTHING, |known, arg| known.and(self.of_type(arg)));
        match written.head {
            Head::Param(_) | Head::Never | Head::Number(_) | Head::Function(_) => Known::EVERYTHING,
            Head::Tuple | Head::Array => inner,
            Head::Slice => inner.without(SIZED),
            Head::Reference { is_mut: true, .. } => inner.with(UNPIN | SIZED).without(UNWIND),
            Head::Reference { .. } => inner.deriving(SEND, SYNC).deriving(UNWIND, REF_UNWIND).with(UNPIN | SIZED),
            Head::Pointer { .. } => inner.deriving(UNWIND, REF_UNWIND).with(UNPIN | SIZED).without(SEND | SYNC),
            Head::Dyn => self.of_dyn(written),
            Head::Local(id, _) if inner.has == ALL => self.of_item(id),
            Head::Local(id, _) => Known { has: 0, ..self.of_item(id) },
            Head::Path(_) => of_standard_type(written.standard_name(), inner),
            _ => Known::NOTHING,
        }
    }

    /// A `dyn` type has only the traits that it names, or that those require.
    fn of_dyn(&self, written: &Type) -> Known {
        let has = written.args.iter().fold(0, |set, bound| set | bit(bound.standard_name()));
        let may_require_more = written.args.iter().any(|bound| match bound.local() {
            Some(id) => self.library.items[id].supertraits().next().is_some(),
            None => bound.standard_name().is_empty(),
        });
        Known { has, lacks: if may_require_more { SIZED } else { ALL & !has } }
    }
}

fn of_standard_type(name: &str, inner: Known) -> Known {
    match name {
        "str" | "Path" | "OsStr" | "CStr" => Known::EVERYTHING.without(SIZED),
        "PhantomPinned" => Known::EVERYTHING.without(UNPIN),
        "PhantomData" => inner.with(SIZED),
        "Box" => inner.with(UNPIN | SIZED),
        "Rc" => inner.deriving(UNWIND, REF_UNWIND).with(UNPIN | SIZED).without(SEND | SYNC),
        "Arc" => inner.deriving(SEND | SYNC, SEND | SYNC).deriving(UNWIND, REF_UNWIND).with(UNPIN | SIZED),
        "NonNull" => inner.deriving(UNWIND, REF_UNWIND).with(UNPIN | SIZED).without(SEND | SYNC),
        "Cell" | "RefCell" | "UnsafeCell" | "OnceCell" => inner.without(SYNC | REF_UNWIND),
        "Mutex" => inner.deriving(SYNC, SEND).with(UNWIND | REF_UNWIND),
        "RwLock" => inner.deriving(SYNC, SEND | SYNC).with(UNWIND | REF_UNWIND),
        "AssertUnwindSafe" => inner.with(UNWIND | REF_UNWIND),
        "BTreeMap" | "BTreeSet" => inner.unsure_of(UNWIND).with(UNPIN),
        "AtomicBool" | "AtomicUsize" | "AtomicU32" | "AtomicU64" => Known::EVERYTHING,
        _ if TRANSPARENT.split_whitespace().any(|known| known == name) => inner,
        _ => Known::NOTHING,
    }
}
