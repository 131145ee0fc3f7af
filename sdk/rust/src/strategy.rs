//! Strategies, which decide when each host runs its next step:
//!
//! ```no_run
//! use playwarden::strategy::Batch;
//!
//! fn decide(batch: &mut Batch) -> playwarden::Result {
//!     if batch.running() == 0 {
//!         batch.wave(&batch.earliest());
//!     }
//!     Ok(())
//! }
//!
//! playwarden::strategies! { "in_step" => decide }
//! ```
//!
//! The engine calls a strategy when a batch begins, and again whenever hosts have moved on. It may be a closure with
//! state of its own, which lasts for the batch. An error fails the run, and so does leaving hosts waiting while none
//! is running and no timer is set. A host goes by its index in [`Batch::hosts`].

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::time::Duration;

use crate::{engine, Result, Value};

/// Exports strategies under their names in the manifest. Use it once in a crate.
#[macro_export]
macro_rules! strategies {
    ($($name:literal => $decide:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn playwarden_strategy_v1(length: usize) {
            $crate::strategy::serve(length, |name| match name {
                $($name => Some(Box::new($decide)),)+
                _ => None,
            });
        }
    };
}

/// The length of a record without its text.
const HEADER: usize = 16;

const BEGIN: u8 = 1;
const OPTION: u8 = 2;
const HOST: u8 = 3;
const READY: u8 = 4;
const DONE: u8 = 5;
const FAILURE_LIMIT: u8 = 6;
const VARIABLE: u8 = 7;
const GROUP: u8 = 8;
const STEP: u8 = 9;
const TAG: u8 = 10;
const RING: u8 = 11;
const START: u8 = 64;
const JOIN: u8 = 65;
const WAVE: u8 = 66;
const DECLINE: u8 = 67;
const ERROR: u8 = 68;
const TIMER: u8 = 69;
const NOTICE: u8 = 70;

/// Where a host is in its batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// It has a step to run, and has not been started on it.
    #[default]
    Waiting,
    /// It has been started, and has not been reported back.
    Running,
    /// It has no more steps, or was declined.
    Done,
}

/// How a step ended. A failure that is ignored counts as `Ok`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Outcome {
    Ok,
    Changed,
    Skipped,
    Failed,
    Unreachable,
}

const OUTCOMES: [Outcome; 5] = [Outcome::Ok, Outcome::Changed, Outcome::Skipped, Outcome::Failed, Outcome::Unreachable];

/// A task or a handler at one place in the play. An earlier step is less than a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step(u32);

impl Ord for Step {
    fn cmp(&self, other: &Step) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        engine::step_order(self.0, other.0).cmp(&0)
    }
}

impl PartialOrd for Step {
    fn partial_cmp(&self, other: &Step) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One host of a batch.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Host {
    /// Its name in the inventory.
    pub name: String,
    /// Where it is.
    pub state: State,
    /// The step that it waits at or is running.
    pub step: Step,
    /// How its last step ended. For a host that is done, how the play ended for it.
    pub outcome: Option<Outcome>,
    /// Whether it has been started on any step.
    pub entered: bool,
    /// An object with its variables among those that the manifest names.
    pub variables: Value,
    /// Its groups among those that the manifest names.
    pub groups: Vec<String>,
}

impl Host {
    /// Whether the host has ended as failed or unreachable.
    pub fn failed(&self) -> bool {
        self.state == State::Done && matches!(self.outcome, Some(Outcome::Failed | Outcome::Unreachable))
    }
}

/// The hosts that go through a play together: all of them, or as many as `serial` says.
#[derive(Default)]
pub struct Batch {
    name: String,
    forks: usize,
    options: Value,
    failure_limit: Option<usize>,
    hosts: Vec<Host>,
    moved: Vec<usize>,
    rung: Vec<u32>,
    /// Each step's name and tags.
    steps: BTreeMap<u32, (String, Vec<String>)>,
    running: usize,
    inside: usize,
    failed: usize,
    /// Where to look for a host that has not entered the play.
    outside: usize,
    answer: Vec<u8>,
}

impl Batch {
    /// Each host, in the play's order.
    pub fn hosts(&self) -> &[Host] {
        &self.hosts
    }

    /// The hosts that the engine has reported since the last call, in the play's order. At first that is all of them.
    pub fn moved(&self) -> Vec<usize> {
        self.moved.clone()
    }

    /// The ids of the timers that have run out since the last call.
    pub fn rung(&self) -> Vec<u32> {
        self.rung.clone()
    }

    /// A step's name, if the manifest asks for `steps`.
    pub fn step_name(&self, step: Step) -> &str {
        self.steps.get(&step.0).map_or("", |(name, _)| name)
    }

    /// A step's tags, if the manifest asks for `steps`.
    pub fn step_tags(&self, step: Step) -> &[String] {
        self.steps.get(&step.0).map_or(&[], |(_, tags)| tags)
    }

    /// How many steps the engine runs at once.
    pub fn forks(&self) -> usize {
        self.forks
    }

    /// One of the manifest's options.
    pub fn option(&self, name: &str) -> &Value {
        &self.options[name]
    }

    /// How many hosts are running a step.
    pub fn running(&self) -> usize {
        self.running
    }

    /// How many hosts have entered the play and are not done.
    pub fn inside(&self) -> usize {
        self.inside
    }

    /// How many hosts have ended as failed or unreachable.
    pub fn failed(&self) -> usize {
        self.failed
    }

    /// Whether more hosts have failed than the play allows.
    pub fn past_failure_limit(&self) -> bool {
        self.failure_limit.is_some_and(|limit| self.failed > limit)
    }

    /// The hosts that wait at the earliest step, in the play's order. It looks at every host.
    pub fn earliest(&self) -> Vec<usize> {
        let waiting = || (0..self.hosts.len()).filter(|&i| self.hosts[i].state == State::Waiting);
        let first = waiting().map(|i| self.hosts[i].step).min();
        waiting().filter(|&i| Some(self.hosts[i].step) == first).collect()
    }

    /// The first waiting host that has not entered the play.
    pub fn next_outside(&mut self) -> Option<usize> {
        while let Some(host) = self.hosts.get(self.outside) {
            if !host.entered && host.state == State::Waiting {
                return Some(self.outside);
            }
            self.outside += 1;
        }
        None
    }

    /// Runs the step that a host waits at. The host is reported as soon as that ends.
    pub fn start(&mut self, host: usize) {
        self.launch(START, host);
    }

    /// Starts hosts that all wait at one step. They are reported together, when the last has ended.
    pub fn wave(&mut self, hosts: &[usize]) {
        hosts.iter().for_each(|&host| self.launch(JOIN, host));
        if !hosts.is_empty() {
            self.send(WAVE, 0, "");
        }
    }

    /// Gives up a host that has not entered the play. The run fails, and the recap names the host.
    pub fn decline(&mut self, host: usize) {
        self.change(host, |host| host.state = State::Done);
        self.send(DECLINE, host, "");
    }

    /// Has the strategy called after a delay of at most a day, with the id in [`Batch::rung`]. It replaces a timer with
    /// that id.
    pub fn set_timer(&mut self, id: u32, delay: Duration) {
        self.send_record(TIMER, id, delay.as_millis().try_into().unwrap_or(u32::MAX), "");
    }

    /// Shows the user a line.
    pub fn notice(&mut self, text: &str) {
        self.send(NOTICE, 0, text);
    }

    fn launch(&mut self, kind: u8, host: usize) {
        self.change(host, |host| (host.state, host.entered) = (State::Running, true));
        self.send(kind, host, "");
    }

    /// Changes a host, and keeps the totals right.
    fn change(&mut self, index: usize, change: impl FnOnce(&mut Host)) {
        let counts = |h: &Host| [h.state == State::Running, h.entered && h.state != State::Done, h.failed()];
        let before = counts(&self.hosts[index]);
        change(&mut self.hosts[index]);
        let after = counts(&self.hosts[index]);
        for (i, total) in [&mut self.running, &mut self.inside, &mut self.failed].into_iter().enumerate() {
            *total = *total + usize::from(after[i]) - usize::from(before[i]);
        }
    }

    fn send(&mut self, kind: u8, host: usize, text: &str) {
        self.send_record(kind, host as u32, 0, text);
    }

    fn send_record(&mut self, kind: u8, host: u32, number: u32, text: &str) {
        for field in [(HEADER + text.len()) as u32, kind.into(), host, number] {
            self.answer.extend(field.to_le_bytes());
        }
        self.answer.extend(text.bytes());
    }

    /// Takes in the first of some records, and returns the rest.
    fn receive<'a>(&mut self, records: &'a [u8]) -> &'a [u8] {
        let field = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| records[at + i]));
        let (length, index, number) = (field(0) as usize, field(8) as usize, field(12));
        let text = String::from_utf8_lossy(&records[HEADER..length]);
        match records[4] {
            BEGIN => (self.name, self.forks) = (text.into(), number as usize),
            OPTION => {
                let (name, json) = text.split_once('=').unwrap_or_default();
                self.options.set(name, Value::parse(json.as_bytes()));
            }
            FAILURE_LIMIT => self.failure_limit = Some(number as usize),
            HOST => self.hosts.push(Host { name: text.into(), ..Host::default() }),
            VARIABLE => {
                let (name, json) = text.split_once('=').unwrap_or_default();
                self.hosts[index].variables.set(name, Value::parse(json.as_bytes()));
            }
            GROUP => self.hosts[index].groups.push(text.into()),
            STEP => self.steps.entry(number).or_default().0 = text.into(),
            TAG => self.steps.entry(number).or_default().1.push(text.into()),
            RING => self.rung.push(field(8)),
            kind @ (READY | DONE) => {
                let state = if kind == READY { State::Waiting } else { State::Done };
                let outcome = OUTCOMES.get(usize::from(records[5]).wrapping_sub(1)).copied();
                self.change(index, |host| (host.state, host.step, host.outcome) = (state, Step(number), outcome));
                self.moved.push(index);
            }
            _ => {}
        }
        &records[length..]
    }
}

type Decide = Box<dyn FnMut(&mut Batch) -> Result>;

#[doc(hidden)]
pub fn serve(length: usize, find: fn(&str) -> Option<Decide>) {
    thread_local!(static CURRENT: RefCell<(Batch, Option<Decide>)> = RefCell::default());
    let input = engine::enter(length);
    CURRENT.with_borrow_mut(|(batch, decide)| {
        let mut records = &input[..];
        batch.moved.clear();
        batch.rung.clear();
        while !records.is_empty() {
            records = batch.receive(records);
        }
        batch.moved.sort_unstable();
        batch.moved.dedup();
        *decide = decide.take().or_else(|| find(&batch.name));
        let outcome = match decide {
            Some(decide) => decide(batch),
            None => Err(format!("its code registers no strategy named {}", batch.name).into()),
        };
        if let Err(error) = outcome {
            batch.send(ERROR, 0, &error.message);
        }
        engine::output(&std::mem::take(&mut batch.answer));
    });
}
