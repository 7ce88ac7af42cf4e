"""The diagnoses that a model tells apart, described once."""

DIAGNOSES = {
    "mel": "Melanoma",
    "nv": "Nevus",
    "bcc": "Basal cell carcinoma",
    "akiec": "Actinic keratosis or Bowen's disease",
    "scc": "Squamous cell carcinoma",
    "bkl": "Seborrheic or lichenoid keratosis, lentigo",
    "df": "Dermatofibroma",
    "vasc": "Vascular lesion",
    "other": "Other",
}
CARCINOMAS = ("bcc", "akiec", "scc")
MALIGNANT = ("mel", *CARCINOMAS)
