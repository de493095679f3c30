//! Memory for tree-sitter. A parse makes a small allocation for nearly every token, and all die together.
//!
//! While a file is parsed, they are cut from one region of the thread's, which is then reused whole. What
//! does not fit there goes to the program's allocator.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr::{self, null_mut};

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};

/// Only the part that is used takes memory.
const REGION_BYTES: usize = 16 << 20;
/// A block is a whole number of these, and its last word holds the size of the next.
const STEP: usize = 16;
const WORD: usize = size_of::<usize>();
/// Freed blocks up to this many steps are used again, which keeps a parse inside the processor's cache.
const SIZES: usize = 32;

struct Arena {
    /// All three are null outside [`scope`].
    start: Cell<*mut u8>,
    next: Cell<*mut u8>,
    end: Cell<*mut u8>,
    /// By size in steps, a list of blocks that each start with the next.
    freed: [Cell<*mut u8>; SIZES],
    has_spilled: Cell<bool>,
}

thread_local! {
    static ARENA: Arena = const {
        Arena {
            start: Cell::new(null_mut()),
            next: Cell::new(null_mut()),
            end: Cell::new(null_mut()),
            freed: [const { Cell::new(null_mut()) }; SIZES],
            has_spilled: Cell::new(true),
        }
    };
    static REGION: RefCell<Vec<u128>> = RefCell::new(Vec::with_capacity(REGION_BYTES / STEP));
}

/// # Safety
/// Call it before any other thread runs and before anything is parsed.
pub unsafe fn install_allocator() {
    // SAFETY: the four functions are one allocator's, and the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(tree_sitter::Allocator { malloc, calloc, realloc, free })) }
}

/// # Safety
/// No parser, tree or cursor that `work` makes may be used after it returns, or on another thread.
pub(super) unsafe fn scope<T>(work: impl FnOnce() -> T) -> T {
    struct Ending;
    impl Drop for Ending {
        fn drop(&mut self) {
            ARENA.with(|arena| arena.reset(null_mut(), 0));
        }
    }
    REGION.with_borrow_mut(|region| {
        ARENA.with(|arena| arena.reset(region.as_mut_ptr().cast(), REGION_BYTES));
        let _ending = Ending;
        work()
    })
}

/// Frees a tree inside [`scope`], without visiting its nodes if they are all in the region.
pub(super) fn discard(tree: tree_sitter::Tree) {
    if ARENA.with(|arena| !arena.has_spilled.get() && arena.next.get() > arena.start.get().wrapping_add(STEP)) {
        std::mem::forget(tree);
    }
}

impl Arena {
    fn reset(&self, start: *mut u8, length: usize) {
        self.start.set(start);
        self.next.set(start.wrapping_add(length.min(STEP)));
        self.end.set(start.wrapping_add(length));
        self.freed.iter().for_each(|list| list.set(null_mut()));
        self.has_spilled.set(false);
    }

    /// The block's size with the word before it, if it is in the region.
    fn size_of(&self, block: *mut u8) -> Option<usize> {
        // SAFETY: `allocate` wrote this word for every block in the region.
        (self.start.get()..self.end.get()).contains(&block).then(|| unsafe { block.cast::<usize>().sub(1).read() })
    }

    #[inline]
    fn allocate(&self, wanted: usize) -> *mut u8 {
        let size = (wanted.min(REGION_BYTES) + WORD).next_multiple_of(STEP);
        if let Some(list) = self.freed.get(size / STEP).filter(|list| !list.get().is_null()) {
            // SAFETY: `free` wrote the link into this block.
            return list.replace(unsafe { list.get().cast::<*mut u8>().read() });
        }
        let block = self.next.get();
        if size > self.end.get().addr() - block.addr() {
            self.has_spilled.set(true);
            // SAFETY: any size may be asked for.
            return unsafe { mi_malloc(wanted) }.cast();
        }
        // SAFETY: the word before the block and the block lie in the region, and belong to no other block.
        unsafe {
            block.cast::<usize>().sub(1).write(size);
            self.next.set(block.add(size));
        }
        block
    }
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    ARENA.with(|arena| arena.allocate(size)).cast()
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let size = count.saturating_mul(size);
    let block = ARENA.with(|arena| arena.allocate(size));
    if !block.is_null() {
        // SAFETY: the block is at least this large.
        unsafe { block.write_bytes(0, size) };
    }
    block.cast()
}

unsafe extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: `old` is null or a live block of this allocator, and a new block does not overlap it.
    unsafe {
        match ARENA.with(|arena| arena.size_of(old.cast())).map(|whole| whole - WORD) {
            None if old.is_null() => malloc(size),
            None => mi_realloc(old, size),
            Some(room) if size <= room => old,
            Some(room) => {
                let new = malloc(size);
                if !new.is_null() {
                    ptr::copy_nonoverlapping(old.cast::<u8>(), new.cast(), room);
                    free(old);
                }
                new
            }
        }
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: `block` is null or a live block of this allocator, and each in the region has room for a link.
    ARENA.with(|arena| unsafe {
        match arena.size_of(block.cast()).map(|size| arena.freed.get(size / STEP)) {
            None => mi_free(block),
            Some(Some(list)) => block.cast::<*mut u8>().write(list.replace(block.cast())),
            Some(None) => {}
        }
    })
}
