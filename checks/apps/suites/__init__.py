"""The apps. Each module starts one, reads its data, and lists its operations."""

from .gitea import Gitea
from .gradio import Gradio
from .libraries import LIBRARIES
from .mlflow import Mlflow
from .streamlit import Streamlit

APPS = [Streamlit(), Gradio(), Mlflow(), Gitea(), *LIBRARIES]
