from .errors import DataError as DataError
from .errors import FitError as FitError
from .errors import FormulaError as FormulaError
from .errors import OptionError as OptionError
from .errors import RadstatsError as RadstatsError
from .errors import RadstatsWarning as RadstatsWarning
from .tables.table import Table as Table
