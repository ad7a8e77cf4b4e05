//! A canvas that stays sharp at any size and is painted at most once a frame.

use leptos::{html::Canvas, prelude::*};
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{CanvasRenderingContext2d, ResizeObserver};

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Surface {
    pub node: NodeRef<Canvas>,
    pub size: RwSignal<Size>,
}

impl Surface {
    /// Calls `paint` on a blank canvas after a resize, or a change to a signal that `watch` reads.
    pub fn paint_when(
        self,
        watch: impl Fn() + 'static,
        paint: impl Fn(&CanvasRenderingContext2d, Size) + Copy + 'static,
    ) {
        self.node.on_load(move |canvas| {
            let target = canvas.clone();
            let resized = Closure::<dyn Fn()>::new(move || {
                self.size
                    .set(Size { width: canvas.client_width().into(), height: canvas.client_height().into() });
            });
            if let Ok(observer) = ResizeObserver::new(resized.into_js_value().unchecked_ref()) {
                observer.observe(&target);
            }
        });
        let requested = StoredValue::new(false);
        Effect::new(move || {
            watch();
            self.size.track();
            if !requested.get_value() {
                requested.set_value(true);
                request_animation_frame(move || {
                    requested.set_value(false);
                    if let Some(context) = self.blank_context() {
                        paint(&context, self.size.get());
                    }
                });
            }
        });
    }

    fn blank_context(self) -> Option<CanvasRenderingContext2d> {
        let (canvas, size, scale) = (self.node.get()?, self.size.get(), window().device_pixel_ratio());
        let [width, height] = [size.width, size.height].map(|length| (length * scale).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).ok()?;
        context.clear_rect(0.0, 0.0, size.width, size.height);
        Some(context)
    }

    /// A CSS colour as the theme now resolves it, since a canvas knows no variables.
    pub fn resolve(self, colour: &str) -> Option<String> {
        let canvas = self.node.get()?;
        web_sys::HtmlElement::style(&canvas).set_property("color", colour).ok()?;
        window().get_computed_style(&canvas).ok()??.get_property_value("color").ok()
    }
}
