//! Signals that ask this process to end. They have their usual effect, unless it has something to see to first.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use signal_hook::{consts, flag};

struct Flags {
    is_idle: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
    catchers: AtomicUsize,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags =
        Flags { is_idle: Arc::new(AtomicBool::new(true)), received: Arc::default(), catchers: AtomicUsize::new(0) };
    #[cfg(unix)]
    let caught = consts::TERM_SIGNALS.iter().chain(&[consts::SIGHUP]);
    #[cfg(not(unix))]
    let caught = consts::TERM_SIGNALS.iter();
    for &signal in caught {
        flag::register_conditional_default(signal, Arc::clone(&flags.is_idle)).ok();
        flag::register_usize(signal, Arc::clone(&flags.received), signal.unsigned_abs() as usize).ok();
    }
    flags
});

/// While one exists, a signal is only noted.
pub struct Catcher(());

pub fn catch() -> Catcher {
    FLAGS.catchers.fetch_add(1, Ordering::SeqCst);
    FLAGS.is_idle.store(false, Ordering::SeqCst);
    Catcher(())
}

impl Drop for Catcher {
    fn drop(&mut self) {
        FLAGS.is_idle.store(FLAGS.catchers.fetch_sub(1, Ordering::SeqCst) == 1, Ordering::SeqCst);
    }
}

pub fn any() -> bool {
    FLAGS.received.load(Ordering::SeqCst) != 0
}

/// Whether it was Ctrl-C, which a person means, and not a host that stopped waiting.
pub fn is_interrupt() -> bool {
    FLAGS.received.load(Ordering::SeqCst) == consts::SIGINT.unsigned_abs() as usize
}
