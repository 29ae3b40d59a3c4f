//! A paced loop at 20/60/10, with a stall and then a change of rates.
//!
//! `cargo run -p tilewire-basics --example tick`

use std::time::Duration;

use tilewire_tick::{Pacer, Rates, RatesError, Scheduler};

fn main() -> Result<(), RatesError> {
    let mut scheduler = Scheduler::new(Rates::new(20, 60, 10)?);
    let mut pacer = Pacer::new();

    while scheduler.next_tick_number() < 16 {
        let dropped = pacer.wait(&mut scheduler);
        if dropped > 0 {
            println!("too far behind: {dropped} ticks dropped");
        }
        while let Some(tick) = scheduler.next_tick() {
            let update = if tick.update_due() {
                ", then an update"
            } else {
                ""
            };
            println!(
                "tick {:2} at {}: steps {:?}{update}",
                tick.number(),
                tick.rates(),
                tick.steps()
            );
            match tick.number() {
                2 => std::thread::sleep(Duration::from_millis(400)),
                9 => scheduler.set_rates(Rates::new(60, 60, 20)?),
                _ => {}
            }
        }
    }
    println!("{}", pacer.stats());
    Ok(())
}
