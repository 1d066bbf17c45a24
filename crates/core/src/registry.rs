use std::sync::Arc;

use crate::{Domain, Model, Optimizer, Setting, SettingError, Settings, unknown_name};

/// A model or method whose code is part of the program. It can be a constant.
pub struct Entry<T: ?Sized> {
    /// Its name in experiment files.
    pub name: &'static str,
    /// One line for `flatrate list`.
    pub summary: &'static str,
    /// The settings that it accepts.
    pub settings: &'static [Setting],
    /// Makes one from checked settings.
    pub construct: fn(&Settings) -> Result<Box<T>, SettingError>,
}

impl<T: ?Sized + 'static> Entry<T> {
    /// Checks `given`, and fills in the defaults.
    pub fn complete(self, given: &Settings) -> Result<Settings, SettingError> {
        Factory::from(self).complete(given)
    }

    /// Checks `given`, and makes one.
    pub fn build(self, given: &Settings) -> Result<Box<T>, SettingError> {
        Factory::from(self).build(given)
    }
}

type Constructor<T> = dyn Fn(&Settings) -> Result<Box<T>, SettingError> + Send + Sync;

/// What a [`Registry`] holds: an [`Entry`], or its like with a constructor that owns state.
pub struct Factory<T: ?Sized> {
    /// Its name in experiment files.
    pub name: String,
    /// One line for `flatrate list`.
    pub summary: String,
    /// The settings that it accepts.
    pub settings: Vec<Setting>,
    /// The domain of settings with any other name, if it accepts them.
    pub other_settings: Option<Domain>,
    /// A digest of all that its results depend on but the program and the settings: data that it
    /// has read, or code that it interprets. Records are reused only under the same fingerprint.
    pub fingerprint: String,
    /// Makes one from checked settings.
    pub construct: Box<Constructor<T>>,
}

impl<T: ?Sized + 'static> From<Entry<T>> for Factory<T> {
    fn from(Entry { name, summary, settings, construct }: Entry<T>) -> Self {
        let has_formula = settings.iter().any(|setting| setting.domain == Domain::Formula);
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            settings: settings.to_vec(),
            other_settings: has_formula.then_some(Domain::Real),
            fingerprint: String::new(),
            construct: Box::new(construct),
        }
    }
}

impl<T: ?Sized> Factory<T> {
    /// The setting called `key`, if it declares one.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == key)
    }

    /// The domain of the setting `key`.
    pub fn domain(&self, key: &str) -> Result<Domain, SettingError> {
        self.setting(key).map(|setting| setting.domain).or(self.other_settings).ok_or_else(|| {
            let known = self.settings.iter().map(|setting| &setting.name);
            SettingError::new(key, unknown_name(&format!("{} setting", self.name), key, known))
        })
    }

    /// Checks `given`, and fills in the defaults.
    pub fn complete(&self, given: &Settings) -> Result<Settings, SettingError> {
        for (key, value) in given.iter() {
            self.domain(key)?.check(key, value)?;
        }
        let absent = self.settings.iter().filter(|setting| given.get(&setting.name).is_none());
        let defaults = absent.filter_map(|setting| Some((&setting.name, setting.default_value()?)));
        Ok(defaults.fold(given.clone(), |all, (key, default)| all.with(key, default)))
    }

    /// Checks `given`, and makes one.
    pub fn build(&self, given: &Settings) -> Result<Box<T>, SettingError> {
        (self.construct)(&self.complete(given)?)
    }
}

/// The models and methods that experiments can name. An outside crate adds its own, and gets the
/// whole program.
#[derive(Clone, Default)]
pub struct Registry {
    models: Vec<Arc<Factory<dyn Model>>>,
    optimizers: Vec<Arc<Factory<dyn Optimizer>>>,
    loader: Option<Arc<dyn Loader>>,
}

/// Reads the models and methods that are named by a [`code_reference`].
pub trait Loader: Send + Sync {
    /// The model called `name` in `file`, or why there is none.
    fn model(&self, file: &str, name: &str) -> Result<Factory<dyn Model>, String>;

    /// The method called `name` in `file`, or why there is none.
    fn optimizer(&self, file: &str, name: &str) -> Result<Factory<dyn Optimizer>, String>;
}

/// The file and the name in a reference to Python code, such as `mine.py:momentum`. A `.pkl` file
/// holds a function or class that had no file of its own.
pub fn code_reference(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once(':').filter(|(file, _)| file.ends_with(".py") || file.ends_with(".pkl"))
}

impl Registry {
    /// Adds a model, in place of any with the same name.
    pub fn add_model(&mut self, entry: Entry<dyn Model>) {
        self.add_model_factory(entry.into());
    }

    /// Adds a method, in place of any with the same name.
    pub fn add_optimizer(&mut self, entry: Entry<dyn Optimizer>) {
        self.add_optimizer_factory(entry.into());
    }

    /// The same for a model that owns state.
    pub fn add_model_factory(&mut self, factory: Factory<dyn Model>) {
        add(&mut self.models, Arc::new(factory));
    }

    /// The same for a method that owns state.
    pub fn add_optimizer_factory(&mut self, factory: Factory<dyn Optimizer>) {
        add(&mut self.optimizers, Arc::new(factory));
    }

    /// Lets names refer to code in files.
    pub fn set_loader(&mut self, loader: impl Loader + 'static) {
        self.loader = Some(Arc::new(loader));
    }

    /// Adds the method that a [`code_reference`] names, under its own name.
    pub fn load_optimizer(&mut self, reference: &str) -> Result<(), SettingError> {
        self.optimizer(reference).map(|factory| add(&mut self.optimizers, factory))
    }

    /// All models, in the order they were added.
    pub fn models(&self) -> &[Arc<Factory<dyn Model>>] {
        &self.models
    }

    /// All methods, in the order they were added.
    pub fn optimizers(&self) -> &[Arc<Factory<dyn Optimizer>>] {
        &self.optimizers
    }

    /// The model called `name`, which may be a [`code_reference`].
    pub fn model(&self, name: &str) -> Result<Arc<Factory<dyn Model>>, SettingError> {
        self.load(name, Loader::model).unwrap_or_else(|| find(&self.models, "model", name).cloned())
    }

    /// The method called `name`, which may be a [`code_reference`].
    pub fn optimizer(&self, name: &str) -> Result<Arc<Factory<dyn Optimizer>>, SettingError> {
        let built_in = || find(&self.optimizers, "method", name).cloned();
        self.load(name, Loader::optimizer).unwrap_or_else(built_in)
    }

    /// What `read` makes of `name`, if that is a [`code_reference`].
    fn load<T>(
        &self,
        name: &str,
        read: impl FnOnce(&(dyn Loader + 'static), &str, &str) -> Result<T, String>,
    ) -> Option<Result<Arc<T>, SettingError>> {
        let (file, member) = code_reference(name)?;
        let no_loader = || format!("`{name}` is Python code: use the `flatrate` that pip installs");
        let loader = self.loader.as_deref().ok_or_else(no_loader);
        let loaded = loader.and_then(|loader| read(loader, file, member));
        Some(loaded.map(Arc::new).map_err(|cause| SettingError::new("name", cause)))
    }
}

fn add<T: ?Sized>(factories: &mut Vec<Arc<Factory<T>>>, factory: Arc<Factory<T>>) {
    factories.retain(|known| known.name != factory.name);
    factories.push(factory);
}

fn find<'a, T: ?Sized>(
    factories: &'a [Arc<Factory<T>>],
    kind: &str,
    name: &str,
) -> Result<&'a Arc<Factory<T>>, SettingError> {
    let names = factories.iter().map(|factory| &factory.name);
    let found = factories.iter().find(|factory| factory.name == name);
    found.ok_or_else(|| SettingError::new("name", unknown_name(kind, name, names)))
}
