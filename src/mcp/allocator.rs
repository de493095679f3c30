//! Keeps a server's memory small. The allocator's defaults suit a build, which ends, but a server mostly waits.
//!
//! Invariant: these calls change only when freed memory goes back to the system, and never what a tool answers.

use std::time::Duration;

/// A call that takes longer than this has scanned tables.
const LARGE_CALL: Duration = Duration::from_millis(20);
const SMALLEST_RETURNED_KIB: std::ffi::c_long = 64;

/// Avoids huge pages, because one stays in memory whole while any of it is used.
pub fn prefer_small_pages() {
    // Where the system has huge pages, the allocator would return nothing smaller than one.
    // SAFETY: the server has not started, so no other thread is allocating.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_arena_purge_min_size, SMALLEST_RETURNED_KIB) };
    // SAFETY: it sets a flag of this process, and takes no pointer.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1usize, 0usize, 0usize, 0usize)
    };
}

/// Gives the memory that a large call freed back to the system.
pub fn after_call(took: Duration) {
    if took > LARGE_CALL {
        release_freed_memory_of_all_threads();
    }
}

/// Each thread has a heap of its own, and a scan or a build runs on all the threads of the current pool.
pub fn release_freed_memory_of_all_threads() {
    release_freed_memory();
    rayon::spawn_broadcast(|_| release_freed_memory());
}

fn release_freed_memory() {
    // SAFETY: any thread may call it at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}
