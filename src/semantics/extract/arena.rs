//! The allocator that tree-sitter uses. A parse makes a small allocation for nearly every token, and all of them die
//! together.
//!
//! While a file is parsed, blocks are cut from one region that the thread owns, and the next parse reuses the region
//! whole. What does not fit there, and whatever is allocated outside a parse, goes to the heap.
//!
//! In the region, the word before a block holds its span: the distance to the next block.
//!
//! ```text
//! | unused | span | block ...      | span | block ...      | free ...
//! ^ start         ^ start + STEP                                  ^ next        ^ end
//! ```
//!
//! Invariant: every pointer that C is given is aligned to [`STEP`] and is not null, even for zero bytes. tree-sitter
//! checks none of them, so the process aborts when a block cannot be had.

#[cfg(test)]
mod tests;

use std::alloc::{Layout, handle_alloc_error};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{self, null_mut};

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};

/// The size of each thread's region. Only the part that is used takes RAM.
const REGION_BYTES: usize = 16 << 20;
/// The alignment that C expects of `malloc`. Every span is a multiple of it.
const STEP: usize = size_of::<Step>();
/// The size of the span that is stored before a block.
const WORD: usize = size_of::<usize>();
/// Freed blocks of fewer steps than this are used again, which keeps a parse inside the processor's cache.
const FREE_LISTS: usize = 32;

/// The unit that a region is made of.
#[repr(C, align(16))]
struct Step(MaybeUninit<[u8; 16]>);

/// One thread's allocator. Outside [`scope`] its pointers are all null, so nothing fits in it.
struct Arena {
    start: Cell<*mut u8>,
    /// Where the next new block will start. It never passes `end`.
    next: Cell<*mut u8>,
    end: Cell<*mut u8>,
    /// For each span in steps, the block that was freed last. Each freed block starts with a link to the one before.
    free_lists: [Cell<*mut u8>; FREE_LISTS],
    /// Whether a block has gone to the heap since the last reset.
    has_spilled: Cell<bool>,
}

thread_local! {
    static ARENA: Arena = const {
        Arena {
            start: Cell::new(null_mut()),
            next: Cell::new(null_mut()),
            end: Cell::new(null_mut()),
            free_lists: [const { Cell::new(null_mut()) }; FREE_LISTS],
            has_spilled: Cell::new(true),
        }
    };
    static REGION: RefCell<Box<[MaybeUninit<Step>]>> = RefCell::new(Box::new_uninit_slice(REGION_BYTES / STEP));
}

/// Makes tree-sitter allocate from the arena. Parsing works without this, but is slower.
///
/// # Safety
/// Call it before any other thread runs and before anything is parsed.
pub unsafe fn install_allocator() {
    // SAFETY: the four functions are one allocator's and keep the module's invariant. The caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(tree_sitter::Allocator { malloc, calloc, realloc, free })) }
}

/// Runs `work` with this thread's allocations going to its region. It panics if `work` opens another scope.
///
/// # Safety
/// No parser, tree or cursor that `work` makes may be used or dropped after it returns, or on another thread.
pub(super) unsafe fn scope<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the borrow rules out a second scope on this thread, and the caller vouches for the rest.
    REGION.with_borrow_mut(|region| unsafe { scope_in(region, work) })
}

/// # Safety
/// As for [`scope`], and no other scope may be open on this thread.
unsafe fn scope_in<T>(region: &mut [MaybeUninit<Step>], work: impl FnOnce() -> T) -> T {
    /// Takes the region away from the arena, even if `work` panics.
    struct EndOfScope;
    impl Drop for EndOfScope {
        fn drop(&mut self) {
            ARENA.with(|arena| arena.reset(null_mut(), 0));
        }
    }

    let length = size_of_val(region);
    ARENA.with(|arena| arena.reset(region.as_mut_ptr().cast(), length));
    let _end_of_scope = EndOfScope;
    work()
}

/// Frees a tree that was parsed in the open [`scope`], without visiting its nodes if they are all in the region.
pub(super) fn discard(tree: tree_sitter::Tree) {
    if ARENA.with(Arena::holds_every_block) {
        std::mem::forget(tree);
    }
}

impl Arena {
    /// Forgets all blocks, and starts on the region of `length` bytes at `start`.
    fn reset(&self, start: *mut u8, length: usize) {
        self.start.set(start);
        // The first step is skipped to make room for the first block's span.
        self.next.set(start.wrapping_add(length.min(STEP)));
        self.end.set(start.wrapping_add(length));
        for list in &self.free_lists {
            list.set(null_mut());
        }
        self.has_spilled.set(false);
    }

    /// Whether all that was allocated in this scope is in the region. An untouched region means that the allocator is
    /// not installed, and that tree-sitter's blocks are somewhere else.
    fn holds_every_block(&self) -> bool {
        let is_used = self.next.get() > self.start.get().wrapping_add(STEP);
        is_used && !self.has_spilled.get()
    }

    /// The span of a block in the region, or `None` for null and for a block on the heap.
    ///
    /// # Safety
    /// `block` must be null or a live block of this allocator.
    unsafe fn span_of(&self, block: *mut u8) -> Option<usize> {
        if !(self.start.get()..self.end.get()).contains(&block) {
            return None;
        }
        // SAFETY: `allocate` wrote this aligned word when it cut the block, and the word is part of no other block.
        Some(unsafe { block.cast::<usize>().sub(1).read() })
    }

    #[inline]
    fn allocate(&self, size: usize) -> *mut u8 {
        // The cap keeps the sum from overflowing. A capped span is still too large for the region.
        let span = (size.min(REGION_BYTES) + WORD).next_multiple_of(STEP);

        if let Some(list) = self.free_lists.get(span / STEP)
            && !list.get().is_null()
        {
            let block = list.get();
            // SAFETY: `release` wrote a link at the start of this block, and nothing has used the block since.
            list.set(unsafe { block.cast::<*mut u8>().read() });
            return block;
        }

        let block = self.next.get();
        if span > self.end.get().addr() - block.addr() {
            self.has_spilled.set(true);
            return allocate_on_heap(size);
        }
        // SAFETY: the span fits before `end`. The word before `next` is in the region and is not in use: it is the end
        // of the skipped first step, or the last word of the previous span, which that block's room leaves out.
        unsafe {
            block.cast::<usize>().sub(1).write(span);
            self.next.set(block.add(span));
        }
        block
    }

    /// # Safety
    /// `old` must be null or a live block of this allocator. Only the result may be used afterwards.
    unsafe fn resize(&self, old: *mut u8, size: usize) -> *mut u8 {
        if old.is_null() {
            return self.allocate(size);
        }
        // SAFETY: the caller vouches for `old`.
        let Some(span) = (unsafe { self.span_of(old) }) else {
            // SAFETY: a live block outside the region is the heap's.
            return unsafe { resize_on_heap(old, size) };
        };
        let room = span - WORD;
        if size <= room {
            return old;
        }
        let new = self.allocate(size);
        // SAFETY: `old` has `room` bytes and `new` has more. Both are live until `old` is released, so they are apart.
        unsafe {
            ptr::copy_nonoverlapping(old, new, room);
            self.release(old);
        }
        new
    }

    /// # Safety
    /// `block` must be null or a live block of this allocator, and must not be used afterwards.
    unsafe fn release(&self, block: *mut u8) {
        // SAFETY: the caller vouches for `block`.
        let Some(span) = (unsafe { self.span_of(block) }) else {
            // SAFETY: a live block outside the region is the heap's, and the heap ignores null.
            return unsafe { mi_free(block.cast()) };
        };
        // A block too large for the lists lies unused until the scope ends.
        if let Some(list) = self.free_lists.get(span / STEP) {
            // SAFETY: the block is aligned, and even the smallest has room for a pointer.
            unsafe { block.cast::<*mut u8>().write(list.get()) };
            list.set(block);
        }
    }
}

/// The size to ask the heap for. A block smaller than a step may be less aligned, and an empty one may be null.
fn heap_size(size: usize) -> usize {
    size.max(STEP)
}

fn allocate_on_heap(size: usize) -> *mut u8 {
    // SAFETY: any size may be asked for. One that cannot be had gives null.
    let block = unsafe { mi_malloc(heap_size(size)) };
    abort_if_null(block, size)
}

/// # Safety
/// `old` must be a live block on the heap. Only the result may be used afterwards.
unsafe fn resize_on_heap(old: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: the caller vouches for `old`, and any size may be asked for.
    let block = unsafe { mi_realloc(old.cast(), heap_size(size)) };
    abort_if_null(block, size)
}

fn abort_if_null(block: *mut c_void, size: usize) -> *mut u8 {
    if block.is_null() {
        // The layout only feeds the message, and cannot describe more than `isize::MAX` bytes.
        let layout = Layout::array::<u8>(size.min(isize::MAX as usize)).expect("the size is capped");
        handle_alloc_error(layout);
    }
    block.cast()
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    ARENA.with(|arena| arena.allocate(size)).cast()
}

extern "C" fn calloc(count: usize, item_size: usize) -> *mut c_void {
    // A product that overflows becomes a size that no heap can give, so the process aborts.
    let size = count.saturating_mul(item_size);
    let block = ARENA.with(|arena| arena.allocate(size));
    // SAFETY: the block is not null and has at least `size` bytes.
    unsafe { block.write_bytes(0, size) };
    block.cast()
}

/// # Safety
/// As for [`Arena::resize`].
unsafe extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the caller vouches for `old`.
    ARENA.with(|arena| unsafe { arena.resize(old.cast(), size) }).cast()
}

/// # Safety
/// As for [`Arena::release`].
unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: the caller vouches for `block`.
    ARENA.with(|arena| unsafe { arena.release(block.cast()) })
}
