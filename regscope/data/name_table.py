"""What tools and languages call things: for each source, the words that have each meaning. Data only.

Words are in lower case, apart by spaces. `vocabulary.py` says how a heading is matched against each meaning.
"""

from functools import cache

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
        "benchmark": "naive naïve snaive baseline persistence benchmark",
        "exposure": "exposure exposures expo",
        "price": "price unitprice unitcost asp preis prix precio",
        "price filler": "unit per net list sell selling standard std avg average item eur usd gbp chf",
        "money": "revenue turnover price cost spend value eur usd gbp chf dollars euros umsatz",
        "smoother": "moving smoothing",
        "adjustment": "change changes adjustment adjustments adj correction offset uplift revision",
        "error": "error errors err resid resids residual residuals diff difference delta deviation abs ae ape mape mae "
        "mse rmse r2 loss bias se sem stderr unc shap leverage",
        "low": "lo lower lb lcl lci lpi lpl lcb lowerbound",
        "perhaps low": "low down dn",
        "perhaps high": "high up",
        "high": "hi upper ub ucl uci upi upl ucb upperbound",
        "sd": "sd std stdev stddev sigma uncertainty",
        "variance": "variance var",
        "range filler": "bound bounds limit interval pi pis band level hdi hpd percentile",
        "perhaps of the mean": "ci conf confidence lci uci",
        "draw": "draw draws member members ens realization realisation trajectory",
        "perhaps draw": "sample samples sim path",
        "horizon": "h fh lead forecastlag",
        "bound": "ci pi conf bound interval prob proba probability confidence ll ul hdi hpd cri",
        "model": "model baseline benchmark champion challenger ensemble blend stacked stacking naive snaive "
        "persistence linear regression regressor forest tree trees boost boosting boosted neural",
        "model column": "model models modelname modelid modeltype method methodname algorithm algo estimator learner "
        "regressor forecaster",
        "perhaps model column": "variant approach",
        "feature": "feature feat input lag lagged rolling prev previous last prior age income education year month mon "
        "day hour week weekday quarter time date lat lon latitude longitude temp temperature precip area size rooms "
        "height open close encoded count period list asking msrp cost ly py yesterday",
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
        "actual": "ist istwert istwerte gemessen messwert beobachtet tatsächlich",
        "sales": "absatz umsatz",
        "predicted": "prognose prognosewert vorhersage vorhergesagt prognostiziert berechnet simuliert",
        "error": "fehler abweichung residuum residuen",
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
        "actual": "observé observée observés observe réel réelle réels réelles reel reelle mesuré mesurée réalisé",
        "predicted": "prédit prédite prédits prédites predit predite prédiction prévision prévisions prevision prévu "
        "prévue simulé",
        "error": "erreur écart ecart résidu résidus",
        "year": "année annee",
        "quarter": "trimestre",
        "month": "mois",
        "week": "semaine",
        "day": "jour",
        "hour": "heure",
        "training": "entrainement",
    },
    "Spanish": {
        "actual": "observado observada observados medido reales verdadero",
        "predicted": "predicho predicha predichos predicción prediccion predicciones pronóstico pronostico "
        "pronosticado previsión estimado simulado",
        "error": "residuo residuos diferencia",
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
    "Portuguese": {
        "actual": "realizado reais verdadeiro",
        "predicted": "previsto prevista previstos previsão previsao previsões predito predita predição predicao",
        "error": "erro resíduo resíduos",
        "day": "dia",
        "training": "treino",
        "test": "teste",
    },
    "Italian": {
        "actual": "osservato reale effettivo misurato",
        "predicted": "previsione previsioni predetto stimato",
        "error": "errore residui",
        "year": "anno",
        "month": "mese",
        "day": "giorno",
    },
    "Russian": {
        "actual": "факт фактическое фактическая фактический фактические реальное реальная истинное наблюдаемое",
        "predicted": "прогноз прогнозное прогнозная предсказание предсказанное предсказанная предсказанные расчетное",
        "error": "ошибка остаток остатки отклонение погрешность",
    },
    "Indonesian": {"actual": "aktual sebenarnya", "predicted": "prediksi ramalan peramalan", "error": "galat selisih"},
    "Polish": {"actual": "wykonanie rzeczywiste", "predicted": "prognoza", "error": "błąd"},
    "Turkish": {"actual": "gerçek gercek gerçekleşen", "predicted": "tahmin tahmini", "error": "hata"},
    "Chinese": {
        "actual": "真实值 真实 实际值 实际 实测值 实测 观测值 真實值 真實 實際值 實際 實測",
        "predicted": "预测值 预测 拟合值 模拟值 預測值 預測",
        "error": "误差 残差 誤差 殘差",
        "low": "下限",
        "high": "上限",
    },
    "Japanese": {"actual": "実績値 実績 実測値 実測 実際 観測値", "predicted": "予測値 予測 推定値"},
    "Korean": {"actual": "실제값 실제 실측값 관측값", "predicted": "예측값 예측", "error": "오차 잔차"},
    "Hindi": {"actual": "वास्तविक", "predicted": "अनुमानित पूर्वानुमानित पूर्वानुमान", "error": "त्रुटि"},
    "Bengali": {"actual": "প্রকৃত", "predicted": "পূর্বাভাস", "error": "ত্রুটি"},
    "Arabic and Urdu": {"actual": "فعلي حقيقي اصل", "predicted": "متوقع تنبؤ گوئی", "error": "خطأ"},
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
    "JMP": {"holdout": "holdback", "range filler": "indiv"},
    "NONMEM": {
        "target": "dv",
        "perhaps actual": "dv",
        "predicted": "ipre cipredi",
        "error": "res wres cwres cwresi ciwres ciwresi ires iwres npde npd eres ewres ecwres",
        "no observation": "mdv evid",
        "dose": "amt dose",
        "concentration": "dv conc",
    },
    "DataRobot": {"origin": "forecastpoint", "horizon": "forecastdistance"},
    "BigQuery ML": {"time": "forecasttimestamp"},
    "ECMWF": {"perhaps draw": "number"},
    "Stan": {"draw": "yrep"},
    "Weka": {"id": "inst"},
}
_MEANINGS = {meaning for entry in NAMES.values() for meaning in entry}


@cache
def words_for(*meanings: str) -> frozenset[str]:
    """Every source's words for any of these."""
    assert _MEANINGS.issuperset(meanings), meanings
    return frozenset(
        word for entry in NAMES.values() for meaning in meanings for word in entry.get(meaning, "").split()
    )
