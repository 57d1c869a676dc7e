"""What tools and languages call things: for each source, the words that have each meaning. Data only.

Words are in lower case, apart by spaces. `vocabulary.py` says how a heading is matched against each meaning.
"""

NAMES: dict[str, dict[str, str]] = {
    "English": {
        "actual": "actual actuals observed observation observations obs truth true groundtruth measured meas "
        "experimental expt realized realised",
        "target": "target y gt response outcome",
        "perhaps actual": "exp experiment real ref reference label labels act expected test target",
        "sales": "sales demand history shipments shipped orders sold act",
        "predicted": "pred preds predict predicted prediction predictions forecast forecasts forecasted fcst hat "
        "fitted sim simulated simulation calc calculated computed estimated modelled modeled scored oof",
        "perhaps predicted": "p pre fit est estimate guess output fc mod label score",
        "plan": "consensus budget budgeted plan planned planner outlook projection guidance override aop",
        "adjustment": "change changes adjustment adjustments adj correction offset uplift revision",
        "error": "error errors err resid resids residual residuals diff difference delta deviation abs ae ape mape mae "
        "mse rmse r2 loss bias se sem stderr unc shap leverage",
        "low": "lo low lower lb lcl lci lpi lpl lcb lowerbound",
        "high": "hi high upper ub ucl uci upi upl ucb upperbound",
        "sd": "sd std stdev stddev sigma uncertainty",
        "variance": "variance var",
        "bound": "ci pi conf bound interval prob proba probability confidence ll ul hdi hpd cri",
        "model": "model baseline benchmark champion challenger ensemble blend stacked stacking naive snaive "
        "persistence linear regression regressor forest tree trees boost boosting boosted neural",
        "model column": "model models modelname modelid modeltype method methodname algorithm algo estimator learner "
        "regressor forecaster",
        "perhaps model column": "variant approach",
        "feature": "feature feat input lag lagged rolling prev previous last prior age income education year month mon "
        "day hour week weekday quarter time date lat lon latitude longitude temp temperature precip area size rooms "
        "height encoded count period list asking msrp cost ly py yesterday",
        "amount": "qty quantity value values units volume amount",
        "id": "id ids uuid guid key index idx rowid rownum sku",
        "time": "date time datetime timestamp day period month week",
        "origin": "origin asof vintage snapshot issued",
        "year": "year yr yyyy",
        "quarter": "quarter qtr",
        "month": "month mon mo mnth",
        "week": "week wk",
        "day": "day dy dd dom",
        "hour": "hour hr hh",
        "minute": "minute",
        "training": "train training trained trn tr fit fitting learn learning estimation insample inbag trainval "
        "trainvalid trainvalidation",
        "calibration": "calibration calib cal",
        "validation": "valid validation validate validating val vali dev development tune tuning cv oof outoffold "
        "crossvalidation eval evaluation internalvalidation",
        "test": "test testing tst te outofsample oos prediction verification internaltest",
        "holdout": "holdout heldout external externaltest externalvalidation exttest blind blindtest oot outoftime "
        "finaltest unseen",
    },
    "German": {
        "actual": "ist istwert gemessen",
        "sales": "absatz umsatz",
        "predicted": "prognose vorhersage",
        "model column": "modell",
        "amount": "menge wert",
        "time": "datum",
        "year": "jahr",
        "quarter": "quartal",
        "month": "monat",
        "week": "kw woche",
        "day": "tag",
        "hour": "stunde",
        "calibration": "kalibrierung",
        "validation": "validierung",
    },
    "French": {
        "actual": "observé",
        "predicted": "prédit prévision",
        "year": "année annee",
        "quarter": "trimestre",
        "month": "mois",
        "week": "semaine",
        "day": "jour",
        "hour": "heure",
        "training": "entrainement",
    },
    "Spanish": {
        "actual": "observado",
        "predicted": "predicho",
        "time": "fecha",
        "year": "año",
        "month": "mes",
        "week": "semana",
        "day": "día",
        "hour": "hora",
        "training": "entrenamiento",
        "validation": "validacion validación",
        "test": "prueba",
    },
    "Portuguese": {"day": "dia", "training": "treino", "test": "teste"},
    "Italian": {"year": "anno", "month": "mese", "day": "giorno"},
    "Usual abbreviations of methods": {
        "model": "ols lm glm gam lr linreg ridge lasso elasticnet enet huber rf randomforest dt cart gbm gbr gbdt hgb "
        "xgb xgboost lgb lgbm lightgbm catboost adaboost svm svr knn mlp nn ann dnn cnn rnn gnn lstm gru transformer "
        "gp gpr pls mars arima sarima sarimax ets theta tbats croston holt",
    },
    "scikit-learn's examples": {"actual": "ytrue ytest", "predicted": "ypred"},
    "Statistical notation": {"actual": "yobs", "predicted": "yhat ŷ"},
    "Hydrology": {"actual": "qobs", "predicted": "qsim"},
    "pandas' melt": {"perhaps model column": "variable"},
    "Prophet": {
        "model": "prophet",
        "time": "ds",
        "origin": "cutoff",
        "feature": "trend seasonal weekly yearly daily holidays terms ds cutoff",
    },
    "Nixtla and GluonTS": {"model": "autoarima autoets nbeats nhits tft deepar patchtst timegpt chronos"},
    "R's predict.lm, broom and model packages": {
        "low": "lwr",
        "high": "upr",
        "error": "cooksd",
        "id": "rownames rowname",
        "model": "glmnet ranger rpart nnet cubist",
    },
    "tidymodels, modeltime and mlr3": {
        "model column": "wflowid modeldesc learnerid",
        "perhaps model column": "config",
        "training": "analysis",
        "validation": "assessment",
    },
    "SAS": {"sd": "stdi", "error": "stdp stdr stdf rstudent cookd dffits nresidual", "bound": "lclm uclm"},
    "SPSS": {"low": "lici", "high": "uici", "bound": "lmci umci"},
    "Minitab": {"bound": "clim plim"},
    "JMP": {"holdout": "holdback"},
    "Weka": {"id": "inst"},
}
_MEANINGS = {meaning for entry in NAMES.values() for meaning in entry}


def words_for(*meanings: str) -> frozenset[str]:
    """Every source's words for any of these."""
    assert _MEANINGS.issuperset(meanings), meanings
    return frozenset(
        word for entry in NAMES.values() for meaning in meanings for word in entry.get(meaning, "").split()
    )
