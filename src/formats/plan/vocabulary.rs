//! The words that plans use, by language and in lower case. A plan may mix them.

pub struct Vocabulary {
    /// Ahead of a task's number. A word comes before any other that it begins with.
    pub task: &'static [&'static str],
    /// Ahead of the number of a group whose tasks can be done together.
    pub wave: &'static [&'static str],
    /// Ahead of the number of any other part.
    pub phase: &'static [&'static str],
    /// Ahead of a number too. It names a task only in a plan that has no other.
    pub step: &'static [&'static str],
    /// Ahead of the tasks that one needs, in running text or as a label.
    pub depends_on: &'static [&'static str],
    /// After them, in a language that puts the verb last.
    pub depended_on: &'static [&'static str],
    /// Only as a label.
    pub prerequisites: &'static [&'static str],
    /// What stands there when there is none.
    pub none: &'static [&'static str],
    pub and: &'static [&'static str],
    /// Labels of a task's files.
    pub files: &'static [&'static str],
    /// In the heading of a list that describes the result, and not the work.
    pub criteria: &'static [&'static str],
}

/// The words of one kind, in every language.
pub fn all(kind: fn(&Vocabulary) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> + Clone {
    LANGUAGES.iter().flat_map(kind).copied()
}

static LANGUAGES: [Vocabulary; 9] = [ENGLISH, CHINESE, JAPANESE, KOREAN, SPANISH, PORTUGUESE, FRENCH, GERMAN, RUSSIAN];

const ENGLISH: Vocabulary = Vocabulary {
    task: &["tasks", "task"],
    wave: &["wave", "batch"],
    phase: &["phase", "sprint", "milestone", "stage", "part", "chunk"],
    step: &["step"],
    depends_on: &["depends on", "depends_on", "depend on", "blocked by", "needs", "after"],
    depended_on: &[],
    prerequisites: &["depends"],
    none: &["none", "no ", "n/a"],
    and: &["and", ", and"],
    files: &["files", "file", "create", "modify", "delete"],
    criteria: &[
        "criteria",
        "definition of done",
        "done when",
        "self check",
        "self review",
        "quality gate",
        "quality gates",
        "success metrics",
        "open questions",
        "out of scope",
        "non goals",
        "acceptance checklist",
        "validation checklist",
        "verification checklist",
        "review checklist",
        "assurance checklist",
        "completion checklist",
    ],
};

const CHINESE: Vocabulary = Vocabulary {
    task: &["任务", "任務"],
    wave: &["波次", "批次"],
    phase: &["阶段", "階段", "里程碑"],
    step: &["步骤", "步驟", "步"],
    depends_on: &["依赖于", "依赖", "依賴"],
    depended_on: &[],
    prerequisites: &["依赖任务", "前置任务"],
    none: &["无", "無"],
    and: &["和"],
    files: &["文件", "涉及文件", "修改文件", "新增文件", "目标文件", "新增", "新建", "修改", "删除"],
    criteria: &[
        "验收标准",
        "验收条件",
        "验收清单",
        "完成标准",
        "成功标准",
        "验证清单",
        "检查清单",
        "自检",
        "自查",
        "锚定",
    ],
};

const JAPANESE: Vocabulary = Vocabulary {
    task: &["タスク"],
    wave: &["ウェーブ", "バッチ"],
    phase: &["フェーズ", "段階", "マイルストーン", "スプリント"],
    step: &["ステップ", "手順"],
    depends_on: &["依存"],
    depended_on: &["に依存", "の完了後", "完了後", "の後"],
    prerequisites: &["依存関係", "依存タスク", "前提タスク", "先行タスク", "前提", "前提条件"],
    none: &["なし"],
    and: &["と", "・", "および"],
    files: &["ファイル", "対象ファイル", "変更ファイル"],
    criteria: &[
        "受け入れ基準",
        "受け入れ条件",
        "受入基準",
        "受入条件",
        "完了条件",
        "完了基準",
        "成功基準",
        "完了の定義",
    ],
};

const KOREAN: Vocabulary = Vocabulary {
    task: &["작업", "태스크", "과제"],
    wave: &["웨이브", "배치"],
    phase: &["단계", "페이즈", "마일스톤", "스프린트"],
    step: &["스텝"],
    depends_on: &["의존성", "의존", "선행"],
    depended_on: &["에 의존", "완료 후", "이후"],
    prerequisites: &["의존 관계", "의존관계", "종속성", "선행 작업", "선행 조건"],
    none: &["없음"],
    and: &["및", "와", "과"],
    files: &["파일", "대상 파일", "관련 파일"],
    criteria: &["수용 기준", "인수 기준", "인수 조건", "완료 기준", "완료 조건", "성공 기준"],
};

const SPANISH: Vocabulary = Vocabulary {
    task: &["tareas", "tarea"],
    wave: &["oleada", "ola", "lote"],
    phase: &["fase", "etapa", "hito"],
    step: &["paso"],
    depends_on: &["depende de", "dependen de", "bloqueada por", "después de"],
    depended_on: &[],
    prerequisites: &["dependencias", "dependencia", "depende", "requiere", "prerrequisitos"],
    none: &["ninguna", "ninguno"],
    and: &["y"],
    files: &["archivos", "archivo", "ficheros", "crear", "modificar"],
    criteria: &["criterios", "definición de hecho", "definición de terminado", "fuera de alcance"],
};

const PORTUGUESE: Vocabulary = Vocabulary {
    task: &["tarefas", "tarefa"],
    wave: &["onda", "lote"],
    phase: &["fase", "etapa", "marco"],
    step: &["passo"],
    depends_on: &["depende da", "depende das", "depende de", "dependem de", "após"],
    depended_on: &[],
    prerequisites: &["dependências", "dependência", "requer", "pré-requisitos"],
    none: &["nenhuma", "nenhum"],
    and: &["e"],
    files: &["arquivos", "arquivo", "ficheiros", "criar"],
    criteria: &["critérios", "definição de pronto", "fora do escopo"],
};

const FRENCH: Vocabulary = Vocabulary {
    task: &["tâches", "tâche", "taches", "tache"],
    wave: &["vague", "lot"],
    phase: &["phase", "jalon"],
    step: &["étape", "etape"],
    depends_on: &["dépend de", "dépend des", "dépendent de", "bloquée par", "après"],
    depended_on: &[],
    prerequisites: &["dépendances", "dépendance", "prérequis"],
    none: &["aucune", "aucun"],
    and: &["et"],
    files: &["fichiers", "fichier", "créer", "modifier"],
    criteria: &["critères", "définition de terminé", "hors périmètre"],
};

const GERMAN: Vocabulary = Vocabulary {
    task: &["aufgaben", "aufgabe"],
    wave: &["welle"],
    phase: &["phase", "meilenstein", "etappe", "stufe"],
    step: &["schritt"],
    depends_on: &["abhängig von", "hängt ab von", "hängt von", "blockiert durch", "benötigt"],
    depended_on: &[],
    prerequisites: &["abhängigkeiten", "abhängigkeit", "voraussetzung", "voraussetzungen"],
    none: &["keine"],
    and: &["und"],
    files: &["dateien", "datei"],
    criteria: &["akzeptanzkriterien", "abnahmekriterien", "erfolgskriterien", "kriterien", "offene fragen"],
};

const RUSSIAN: Vocabulary = Vocabulary {
    task: &["задача", "задачи", "задач", "задание"],
    wave: &["волна"],
    phase: &["фаза", "этап", "спринт"],
    step: &["шаг"],
    depends_on: &["зависит от", "зависят от", "после"],
    depended_on: &[],
    prerequisites: &["зависимости", "зависимость", "зависит"],
    none: &["нет"],
    and: &["и"],
    files: &["файлы", "файл", "создать", "изменить"],
    criteria: &["критерии", "открытые вопросы"],
};
