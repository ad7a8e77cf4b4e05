//! A part's controllers.

use cavatina_song::{Control, ControlKind};

const WHEEL: u8 = 1;
const DATA_ENTRY: u8 = 6;
const DATA_ENTRY_FINE: u8 = 38;
const UNREGISTERED_FINE: u8 = 98;
const UNREGISTERED: u8 = 99;
const REGISTERED_FINE: u8 = 100;
const REGISTERED: u8 = 101;
const RESET: u8 = 121;
const NO_PARAMETER: u8 = 127;

pub struct Channel {
    controllers: [u8; 128],
    bend: i16,
    /// The coarse and the fine byte of the first three registered parameters: bend range, fine and coarse tuning.
    parameters: [[u8; 2]; 3],
}

impl Default for Channel {
    fn default() -> Self {
        let mut channel = Self { controllers: [0; 128], bend: 0, parameters: [[2, 0], [64, 0], [64, 0]] };
        channel.set(Control::VOLUME, 100);
        channel.set(Control::PAN, 64);
        channel.set(RESET, 0);
        channel
    }
}

impl Channel {
    pub fn apply(&mut self, control: ControlKind) {
        match control {
            ControlKind::Controller { number, value } => self.set(number & 127, value.min(127)),
            ControlKind::Bend(bend) => self.bend = bend,
        }
    }

    pub fn controller(&self, number: u8) -> u8 {
        self.controllers[usize::from(number)]
    }

    pub fn pedal_is_down(&self) -> bool {
        self.controller(Control::SUSTAIN_PEDAL) >= 64
    }

    /// In `-1.0..1.0`.
    pub fn bend(&self) -> f32 {
        f32::from(self.bend) / 8192.0
    }

    pub fn bend_range_semitones(&self) -> f32 {
        let [semitones, cents] = self.parameters[0].map(f32::from);
        semitones + cents / 100.0
    }

    /// The bend and the tuning together.
    pub fn cents(&self) -> f32 {
        let [_, fine, coarse] = self.parameters.map(|bytes| bytes.map(f32::from));
        let tuning = (fine[0] + fine[1] / 128.0) / 64.0 - 1.0 + coarse[0] - 64.0;
        100.0 * (self.bend() * self.bend_range_semitones() + tuning)
    }

    fn set(&mut self, number: u8, value: u8) {
        self.controllers[usize::from(number)] = value;
        match number {
            DATA_ENTRY | DATA_ENTRY_FINE if self.controller(REGISTERED) == 0 => {
                let chosen = usize::from(self.controller(REGISTERED_FINE));
                if let Some(parameter) = self.parameters.get_mut(chosen) {
                    *parameter = if number == DATA_ENTRY { [value, 0] } else { [parameter[0], value] };
                }
            }
            UNREGISTERED | UNREGISTERED_FINE => self.set(REGISTERED, NO_PARAMETER),
            RESET => {
                self.bend = 0;
                self.set(WHEEL, 0);
                self.set(Control::EXPRESSION, 127);
                self.set(Control::SUSTAIN_PEDAL, 0);
                self.set(REGISTERED, NO_PARAMETER);
                self.set(REGISTERED_FINE, NO_PARAMETER);
            }
            _ => {}
        }
    }
}
