//! The strategy canary takes a few hosts through the whole play, and starts the others only if none of those fails.

use playwarden::strategy::{Batch, State};

fn decide(batch: &mut Batch) -> playwarden::Result {
    if batch.running() > 0 {
        return Ok(());
    }
    let canaries = choose(batch)?;
    let hosts = batch.hosts();
    let waiting = canaries.iter().copied().filter(|&i| hosts[i].state == State::Waiting);
    if let Some(step) = waiting.clone().map(|i| hosts[i].step).min() {
        let wave: Vec<_> = waiting.filter(|&i| hosts[i].step == step).collect();
        batch.wave(&wave);
    } else if canaries.iter().any(|&i| hosts[i].failed()) {
        while let Some(host) = batch.next_outside() {
            batch.decline(host);
        }
    } else {
        batch.wave(&batch.earliest());
    }
    Ok(())
}

/// Returns the hosts that `canary_hosts` names, or else the first `canary_count`.
fn choose(batch: &Batch) -> playwarden::Result<Vec<usize>> {
    let (names, hosts) = (batch.option("canary_hosts").items(), batch.hosts());
    if names.is_empty() {
        return match usize::try_from(batch.option("canary_count").int()) {
            Ok(count @ 1..) => Ok((0..count.min(hosts.len())).collect()),
            _ => Err("canary_count must be at least 1".into()),
        };
    }
    let is_named = |&i: &usize| names.iter().any(|name| name.str() == hosts[i].name);
    let named: Vec<_> = (0..hosts.len()).filter(is_named).collect();
    if named.is_empty() {
        return Err("none of canary_hosts is among the hosts of this batch".into());
    }
    Ok(named)
}

playwarden::strategies! { "canary" => decide }
