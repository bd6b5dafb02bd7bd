//! The inspector: the Preset, Abilities and Model menus at the top of a body's, and the hiding of
//! what a profile or an ability does not use.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::control::SizeFlags;
use godot::classes::{EditorInspectorPlugin, HFlowContainer, IEditorInspectorPlugin, MenuButton};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};

use super::{abilities, icon, model, presets};
use crate::abilities::{GravityAbility, GravityMovementProfile, Shared};
use crate::body::GravityCharacterBody3D;
use crate::listener::listener;

/// A line of a menu.
pub struct Item {
    pub text: GString,
    pub tooltip: String,
    /// With `None` it has no check box.
    pub checked: Option<bool>,
    pub choose: Rc<dyn Fn(Gd<GravityCharacterBody3D>)>,
}

type ListItems = fn(&Gd<GravityCharacterBody3D>) -> Vec<Item>;

/// Each menu's text, icon, tooltip and items.
const MENUS: [(&str, &str, &str, ListItems); 3] = [
    ("Preset", "Tools", "Sets the body and its profile up for a kind of game.", presets::items),
    ("Abilities", "Add", "Adds a dash, a double jump or another ready move.", abilities::items),
    ("Model", "PackedScene", "Shows and animates a model of your own.", model::items),
];

/// Adds menus to the inspector of a [GravityCharacterBody3D], and tidies those of its resources.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
pub struct GravityInspectorPlugin {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for GravityInspectorPlugin {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        const CLASSES: [&str; 3] =
            ["GravityCharacterBody3D", "GravityMovementProfile", "GravityAbility"];
        object.is_some_and(|object| CLASSES.iter().any(|class| object.is_class(*class)))
    }

    /// Returns whether the property is hidden.
    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        _type: VariantType,
        name: GString,
        _hint: PropertyHint,
        _hint_string: GString,
        _usage: PropertyUsageFlags,
        _wide: bool,
    ) -> bool {
        let Some(object) = object else { return false };
        match_class! { object,
            profile @ GravityMovementProfile => !profile.read().uses(&name.to_string()),
            ability @ GravityAbility => !ability.read().uses(&name.to_string()),
            _ => false,
        }
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let Some(body) = object.filter(|it| it.is_class("GravityCharacterBody3D")) else { return };
        let mut row = HFlowContainer::new_alloc();
        for (text, icon_name, tooltip, list) in MENUS {
            let mut button = menu(body.instance_id(), list);
            button.set_text(text);
            button.set_button_icon(icon(icon_name).as_ref());
            button.set_tooltip_text(tooltip);
            row.add_child(&button);
        }
        self.base_mut().add_custom_control(&row);
    }
}

/// A menu that lists its items anew each time that it opens.
fn menu(body: InstanceId, list: ListItems) -> Gd<MenuButton> {
    let mut button = MenuButton::new_alloc();
    button.set_flat(false);
    button.set_theme_type_variation("Button");
    button.set_h_size_flags(SizeFlags::EXPAND_FILL);
    let Some(mut popup) = button.get_popup() else { return button };
    let items = Rc::new(RefCell::new(Vec::new()));

    let (shown, lines) = (items.clone(), popup.clone());
    let fill = move |_: &[&Variant]| {
        let Ok(body) = Gd::try_from_instance_id(body) else { return };
        let mut lines = lines.clone();
        lines.clear();
        shown.replace(list(&body));
        for (index, item) in (0..).zip(shown.borrow().iter()) {
            lines.add_item(&item.text);
            lines.set_item_tooltip(index, &item.tooltip);
            lines.set_item_as_checkable(index, item.checked.is_some());
            lines.set_item_checked(index, item.checked == Some(true));
        }
    };
    let choose = move |arguments: &[&Variant]| {
        let index = arguments.first().and_then(|index| index.try_to::<u32>().ok());
        let choose = index.and_then(|it| Some(items.borrow().get(it as usize)?.choose.clone()));
        if let (Some(choose), Ok(body)) = (choose, Gd::try_from_instance_id(body)) {
            choose(body);
        }
    };
    button.connect("about_to_popup", &listener(fill));
    popup.connect("index_pressed", &listener(choose));
    button
}
